"""Reading: CPU time and memory by format and size, and the counts of twenty public files.

    python benchmarks/reading.py [DATA_FOLDER]

The files are not part of signmat. Those of `PUBLISHED` that the folder holds are read and compared.
"""

import argparse
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import signmat

# The options that a file needs, then its rows, columns, and positive, negative and missing entries.
PUBLISHED = {
    "had.28.will.txt": ({}, (28, 28, 322, 462, 0)),
    "hadamard-order20.txt": ({}, (20, 20, 210, 190, 0)),
    "hadamard-h16_2": ({}, (16, 16, 136, 120, 0)),
    "house-votes-84.data": ({}, (435, 16, 3421, 3147, 392)),
    "vote.arff": ({}, (435, 16, 3421, 3147, 392)),
    "S118_votes.csv": ({}, (100, 100, 5469, 4080, 451)),
    "zoo.data": ({"drop": [14, 18]}, (101, 15, 660, 855, 0)),
    "predicate-matrix-binary.txt": ({}, (50, 85, 1562, 2688, 0)),
    "M_PL_006.csv": ({"threshold": 1}, (17, 61, 146, 891, 0)),
    "lsat.csv": ({}, (1000, 5, 3819, 1181, 0)),
    "cora.mat": ({"variable": "network"}, (2708, 2708, 10_556, 7_322_708, 0)),
    "citeseer.mat": ({"variable": "network"}, (3312, 3312, 9196, 10_960_148, 0)),
    "CA-GrQc.txt": ({}, (5242, 5242, 28_980, 27_449_584, 0)),
    "out.ucidata-gama": ({}, (16, 16, 58, 58, 140)),
    "karate.mtx": ({}, (34, 34, 156, 1000, 0)),
    "lesmiserables.gml": ({}, (77, 77, 508, 5421, 0)),
    "qrels.covid-round1.txt": ({}, (30, 4778, 2352, 6339, 134_649)),
    "scifact-qrels-test.tsv": ({}, (300, 283, 339, 84_561, 0)),
    "limit-small-qrels.jsonl": ({}, (1000, 46, 2000, 44_000, 0)),
    "filmtrust-ratings.txt": ({"threshold": 3, "duplicates": "last"}, (1508, 2071, 24_187, 11_307, 3_087_574)),
}


def timed(path: Path, **options: object) -> tuple[signmat.SignMatrix, float]:
    """The matrix, and the least CPU time of three readings, which leaves out the imports."""
    seconds = []
    for _ in range(3):
        started = time.process_time()
        matrix = signmat.read(path, **options)
        seconds.append(time.process_time() - started)
    return matrix, min(seconds)


def report(name: str, path: Path) -> None:
    _, seconds = timed(path)
    tracemalloc.start()
    signmat.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name:32} {path.stat().st_size / 1e6:6.1f} MB {seconds:6.2f} s {peak / 1e6:6.0f} MB at most in memory")


def measure_generated(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for side, extension in [(1000, "csv"), (2000, "csv"), (4000, "csv"), (2000, "txt"), (2000, "npy")]:
        path = folder / f"matrix.{extension}"
        signmat.write(rng.choice([-1, 1], (side, side)), path)
        report(f"{side} x {side} .{extension}", path)
    for edges in (100_000, 1_000_000):
        path = folder / "graph.txt"
        np.savetxt(path, rng.integers(edges // 10, size=(edges, 2)), fmt="%d", header="Directed graph")
        report(f"{edges:,} edges", path)


def compare_published(folder: Path) -> bool:
    present = [name for name in PUBLISHED if (folder / name).exists()]
    agreeing = 0
    for name in present:
        options, expected = PUBLISHED[name]
        matrix, seconds = timed(folder / name, **options)
        found = (*matrix.shape, matrix.positive, matrix.negative, matrix.missing)
        agreeing += found == expected
        print(f"{name:32} {seconds:6.3f} s  {'agrees' if found == expected else f'gives {found}, not {expected}'}")
    print(f"{agreeing} of {len(present)} files agree; {len(PUBLISHED) - len(present)} are not in {folder}\n")
    return 0 < agreeing == len(present)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, help="a folder with the public files")
    data = parser.parse_args().data
    all_agree = data is None or compare_published(data)
    with tempfile.TemporaryDirectory() as folder:
        measure_generated(Path(folder))
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
