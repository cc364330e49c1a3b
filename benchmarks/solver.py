"""The figures of docs/performance.md for mc and tc. On one thread unless stated.

python benchmarks/solver.py SUITE... [--data FOLDER]
"""

import argparse
import compileall
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from reading import PUBLISHED
from threadpoolctl import threadpool_limits

import signmat
from signmat.constructions import from_spec, random
from signmat.experiments.bench.case import FAMILIES, Case, Conditions, Timing, time_run, warm_up
from signmat.experiments.bench.run import bench, describe_machine
from signmat.report.bench import describe_rows
from signmat.report.terminal import aligned

Named = tuple[str, signmat.SignMatrix]

BOTH = ("mc", "tc")
MOST_SMALL_CELLS = 200_000


def families(names: str, size: int) -> list[Named]:
    return [(name, FAMILIES[name](size)) for name in names.split()]


def specs(*names: str) -> list[Named]:
    return [(name, from_spec(name)) for name in names]


def file(data: Path, name: str) -> Named:
    return name, signmat.read(data / name, **PUBLISHED[name][0])


def timed(
    matrices: Iterable[Named], measures: Iterable[str], solver: str = "native", **conditions: Any
) -> list[Timing]:
    settings = Conditions(**{"max_seconds": 900, "max_bytes": 12 * 10**9, **conditions})
    rows = list(bench(matrices, list(measures), solver.split(), settings))
    print(describe_rows(rows), flush=True)
    return rows


def seconds_of(case: Case) -> float:
    return time_run(case, Conditions(), with_figures=False)[0]


def beside_scs(matrices: list[Named], measure: str, rounds: int) -> None:
    """A machine's speed wanders, so the two take turns in this process. Ours runs ten times for each run of SCS."""
    rows, ratios = [[measure, "native", "steps", "SCS", "ratio", "gap that SCS's point proves"]], []
    with threadpool_limits(1):
        for solver in ("native", "scs"):
            warm_up(measure, solver, Conditions())
        for name, matrix in matrices:
            ours, peer = (Case(name, matrix, measure, solver) for solver in ("native", "scs"))
            found, peers = (time_run(case, Conditions(), with_figures=True)[1] for case in (ours, peer))
            turns = [(statistics.fmean(seconds_of(ours) for _ in range(10)), seconds_of(peer)) for _ in range(rounds)]
            native, scs = map(statistics.median, zip(*turns, strict=True))
            ratios.append(scs / native)
            gap = peers["upper"] / peers["lower"] - 1
            steps = str(found["steps"]) if found["status"] == "converged" else found["status"]
            rows.append([name, f"{native:.3f}", steps, f"{scs:.2f}", f"{ratios[-1]:.1f}", f"{gap:.1e}"])
    print(f"{aligned(rows, left=(0,))}\ngeometric mean: {statistics.geometric_mean(ratios):.1f}\n", flush=True)


def against_scs(_: Path) -> None:
    """mc and tc at 128 x 128, beside SCS on the dual program at eps = 1e-4."""
    for measure in BOTH:
        beside_scs(families("random planted partial sparse disjointness", 128), measure, rounds=7)


def against_scs_256(_: Path) -> None:
    """mc at 256 x 256, likewise."""
    beside_scs(families("random planted partial sparse", 256), "mc", rounds=5)


def against_scs_16(_: Path) -> None:
    """mc of 200 random 16 x 16 matrices, one call after another: first in a process that has no loops loaded."""
    matrices, conditions = [random(16, seed=seed) for seed in range(200)], Conditions()

    def in_a_row(solver: str) -> float:
        return sum(seconds_of(Case("random", matrix, "mc", solver)) for matrix in matrices)

    with threadpool_limits(1):
        signmat.max_complexity(random(9))  # imports are not timed
        cold = in_a_row("native")
        for solver in ("native", "scs"):
            warm_up("mc", solver, conditions)
        ours, peers = map(
            statistics.median, zip(*((in_a_row("native"), in_a_row("scs")) for _ in range(7)), strict=True)
        )
    print(f"SCS {peers:.2f} s; native {ours:.2f} s, or {peers / ours:.1f} times as fast; at first {cold:.2f} s")


def in_svds(_: Path) -> None:
    """At 512 x 512, in SVDs of the same matrix."""
    timed(families("random planted partial graph", 512), BOTH)


def between(_: Path) -> None:
    """Sizes in between, to show a cliff if there were one."""
    timed([named for size in (8, 16, 32, 64, 128, 256, 384, 768) for named in families("planted", size)], ["mc"])


def large(_: Path) -> None:
    """2048 x 2048: time, memory, and the gain from a second thread."""
    one, _tc = timed(families("random", 2048), BOTH, repeats=1)
    (two,) = timed(families("random", 2048), ["mc"], repeats=1, threads=2)
    print(f"peak: {one.peak_bytes / (8 * 2048**2):.1f} float64 copies; two threads: {one.seconds / two.seconds:.2f}x")


def tall(_: Path) -> None:
    """Many rows. The closed form all but answers a tall random matrix, so these are planted."""
    timed(specs(*(f"planted:{rows}x50" for rows in (25_000, 50_000, 100_000))), BOTH, repeats=1)


def hard(_: Path) -> None:
    """Matrices whose weight settles on a few rows."""
    matrices = [*families("disjointness", 128), *families("disjointness sparse", 256), *families("sparse", 512)]
    timed(matrices, BOTH, repeats=1)


def mostly_missing(data: Path) -> None:
    """Few observed cells. The first has the 2,000 judgements of LIMIT-small, with one of them turned to -1."""
    signs = np.maximum(file(data, "limit-small-qrels.jsonl")[1].to_dense(), 0)
    signs[0, np.argmax(signs[0])] = -1
    others = specs("random:300,observed=0.01", "random:1000,observed=0.01", "planted:1000,observed=0.02")
    timed([("LIMIT-small", signmat.SignMatrix(signs, zero="missing")), *others], BOTH)


def command(data: Path) -> None:
    """All of `signmat analyze` on the House votes, with its imports: the median of five runs after a first."""
    words, durations = [sys.executable, "-m", "signmat", "analyze", str(data / "house-votes-84.data")], []
    compileall.compile_dir(Path(signmat.__file__).parent, quiet=1)  # as an installation does
    for _ in range(6):
        started = time.perf_counter()
        output = subprocess.run(words, check=True, capture_output=True, text=True).stdout
        durations.append(time.perf_counter() - started)
    print(f"{output}\n{statistics.median(durations[1:]):.2f} s")


def precise(_: Path) -> None:
    """To a gap of 1e-8, at 64 x 64."""
    timed(families(" ".join(FAMILIES), 64), BOTH, repeats=1, tol=1e-8)


def odd_matrices(count: int) -> Iterator[signmat.SignMatrix]:
    for seed in range(count):
        generator = np.random.default_rng(seed)
        shape = generator.integers(1, generator.choice([12, 12, 12, 30, 80]) + 1, size=2)
        signs = np.where(generator.random(shape) < generator.choice([0.05, 0.2, 0.5]), 1, -1)
        signs[generator.random(shape) < generator.choice([0, 0.1, 0.5, 0.8, 0.9])] = 0
        signs[0, 0] = 1
        repeats = generator.integers(len(signs), size=generator.integers(0, 4))
        yield signmat.SignMatrix(np.vstack([signs, -signs[repeats]]), zero="missing")


def small(_: Path) -> None:
    """A thousand seeded matrices of up to 80 a side, with lopsided signs, missing cells and repeated rows."""
    for measure in (signmat.max_complexity, signmat.trace_complexity):
        started = time.perf_counter()
        results = [measure(matrix) for matrix in odd_matrices(1000)]
        statuses = dict(Counter(str(result.status) for result in results))
        slowest = max(result.seconds for result in results)
        print(f"{measure.__name__}: {statuses} in {time.perf_counter() - started:.0f} s; slowest {slowest:.2f} s")


def files(data: Path) -> None:
    """Every data file of up to 200,000 cells."""
    matrices = (file(data, name) for name in PUBLISHED)
    timed([named for named in matrices if np.prod(named[1].shape) <= MOST_SMALL_CELLS], BOTH)


def filmtrust(data: Path) -> None:
    """The FilmTrust ratings, with 3 or more as +1."""
    timed([file(data, "filmtrust-ratings.txt")], BOTH, repeats=1)


def cora(data: Path) -> None:
    """The Cora graph, on two threads, for at most ten minutes each."""
    for row in timed([file(data, "cora.mat")], BOTH, repeats=1, threads=2, time_limit=600):
        print(f"{row.measure}: {row.lower} to {row.upper}")


WITHOUT_DATA = (against_scs, against_scs_256, against_scs_16, in_svds, between, large, tall, hard, precise, small)
WITH_DATA = (mostly_missing, command, files, filmtrust, cora)
SUITES: dict[str, Callable[[Path], None]] = {suite.__name__: suite for suite in WITHOUT_DATA + WITH_DATA}


def main() -> None:
    listing = "\n".join(f"  {name:<16} {suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(description=f"{__doc__}\n{listing}", formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", choices=SUITES, metavar="SUITE")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the data files, for the last five suites")
    arguments = parser.parse_args()
    for name in arguments.suites:
        if arguments.data is None and SUITES[name] in WITH_DATA:
            parser.error(f"{name} needs --data FOLDER")
    print(describe_machine())
    for name in arguments.suites:
        print(f"\n{name}: {SUITES[name].__doc__}", flush=True)
        SUITES[name](arguments.data)


if __name__ == "__main__":
    main()
