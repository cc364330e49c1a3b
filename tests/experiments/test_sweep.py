"""The rows and their file. Threads do the work here, to spare starting processes."""

import csv
import errno
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import threadpoolctl

import signmat
from signmat import InputError, SignmatError
from signmat.cli.main import main
from signmat.experiments import sweep
from signmat.experiments.sweeps import job as sweep_task
from signmat.experiments.sweeps import rows as rows_file
from signmat.experiments.sweeps.rows import saved_rows
from signmat.experiments.sweeps.sources import Source
from signmat.experiments.sweeps.workers import opened_workers

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SAMPLES = Path(__file__).parent / "samples"
ROWS = Path("rows.jsonl")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(2) as executor:
        yield executor


@pytest.fixture
def run(pool):
    return lambda inputs, output=ROWS, **options: sweep(
        inputs, output, **{"measures": "rank", "executor": pool} | options
    )


def without_seconds(document):
    if not isinstance(document, dict):
        return document
    return {key: without_seconds(value) for key, value in document.items() if key != "seconds"}


def test_a_row_is_the_json_of_analyze(run, saved, capsys):
    Path("stars.csv").write_text("name,a,b,c\nann,5,1,4\nbob,2,4,\ncy,4,4,1\n")
    summary = run(["stars.csv", "hamming:n=2..3"], measures="dc,mc,tc", reading={"threshold": 3})
    assert (summary.inputs, summary.computed, summary.failed) == (3, 3, 0)
    for name, options in (("stars.csv", ["--threshold", "3"]), ("hamming:n=3", [])):
        assert main(["analyze", name, "--json", *options]) == 0
        expected = without_seconds(json.loads(capsys.readouterr().out)) | {"format": 2}
        assert {key: without_seconds(saved()[name][key]) for key in expected} == expected
    assert saved()["hamming:n=2"]["arguments"] == {"n": 2, "k": 1}


def test_the_rank_and_the_norms_are_measures(run, saved):
    # The CHSH game, and Sylvester's matrix of order 2.
    known = {"rank": 2, "trace_norm": 8**0.5, "max_norm": 2**0.5, "dual_max_norm": 8**0.5, "infinity_to_one_norm": 2}
    known |= {"nu_norm": 2, "discrepancy": 0.5}
    run(["hadamard:2", "signs:+?/+-"], measures=known)
    row, partial = saved()["hadamard:2"], saved()["signs:+?/+-"]
    for name, value in known.items():
        assert row[name]["lower"] - 1e-12 <= value <= row[name]["upper"] + 1e-12
        assert name == "discrepancy" or row[name]["upper"] == pytest.approx(row[name]["lower"], rel=1e-4)
    assert "missing entries" in partial["rank"]["error"]
    assert partial["max_norm"]["upper"] == pytest.approx(1, rel=1e-4)


def test_an_unbuilt_tensor_power_keeps_the_measures_that_follow_from_its_factor(run, saved):
    run("hadamard:2@power:80", measures="mc,rank,trace_norm,discrepancy", csv="rows.csv")
    (row,) = saved().values()
    assert row["mc"]["lower"] <= 2**40 <= row["mc"]["upper"]
    assert row["rank"]["lower"] == next(saved_rows("rows.csv"))["rank"]["upper"] == 2**80


def test_a_bad_input_costs_one_row_which_says_why(run, saved, monkeypatch):
    Path("bad.csv").write_text("1,0\n0,7\n")
    build = sweep_task.from_spec
    monkeypatch.setattr(sweep_task, "from_spec", lambda spec: 1 / 0 if spec == "paley:4" else build(spec))
    reasons = {
        "bad.csv": "line 2",
        "absent.csv": "no such file",
        "hadamard:6": "none exists",
        "paley:4": "ZeroDivision",
    }
    reasons |= {"random:100000000": "memory", ".": "folder"}
    assert run([*reasons, "hadamard:4"]).failed == len(reasons)
    assert all(reason in saved()[name]["error"] for name, reason in reasons.items())
    assert saved()["hadamard:4"]["rank"]["lower"] == 4


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_a_file_cut_off_anywhere_is_completed_without_a_repeat(run, name):
    path, inputs = Path(name), ["hadamard:6", "random:3,seed=0..1"]
    run(inputs, path, workers=1)
    whole = path.read_bytes()
    ends = [index for index, byte in enumerate(whole) if byte == ord("\n")]
    for size in {*range(0, len(whole), 23), *(end + step for end in ends for step in (-1, 0, 1))}:
        path.write_bytes(whole[:size])
        summary = run(inputs, path)
        assert summary.kept == max(sum(end <= size for end in ends) - (name == "rows.csv"), 0)
        assert sorted(row["input"] for row in saved_rows(path)) == ["hadamard:6", "random:3,seed=0", "random:3,seed=1"]
        assert path.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, size) + 1])


def test_a_second_run_adds_only_new_inputs(run, saved):
    Path("m.txt").write_text("++\n+-\n")
    assert run(["m.txt", "./m.txt", "identity:3..4", "identity:4"]).inputs == 3
    before = ROWS.read_bytes()
    summary = run(["./m.txt", "identity:4..5", ROWS])
    assert (summary.inputs, summary.kept, summary.computed) == (3, 2, 1)
    assert ROWS.read_bytes().startswith(before)
    assert len(saved()) == 4


@pytest.mark.parametrize(
    "options", [{"measures": "mc"}, {"tol": 0.1}, {"seed": 1}, {"time_limit_each": 9}, {"reading": {"zero": "missing"}}]
)
@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_other_options_are_not_mixed_in(run, name, options):
    Path("m.csv").write_text("1,0\n0,1\n")
    run("identity:3", name)
    before = Path(name).read_bytes()
    with pytest.raises(InputError, match=f"other options \\({next(iter(options))} was"):
        run("m.csv", name, redo=True, **options)
    assert Path(name).read_bytes() == before


def test_a_changed_file_stops_the_run_until_redo(run, saved):
    Path("m.txt").write_text("++\n++\n")
    run(["m.txt", "identity:3"])
    Path("m.txt").write_text("++\n+-\n")
    with pytest.raises(InputError, match=r"'m.txt' has changed.*--redo"):
        run(["m.txt", "identity:3"])
    assert saved()["m.txt"]["rank"]["lower"] == 1
    assert run(["m.txt", "identity:3"], redo=True).computed == 1
    Path("m.txt").unlink()
    assert run(["m.txt", "identity:3"], redo=True).computed == 0
    assert saved()["m.txt"]["rank"]["lower"] == 2


def test_a_failed_row_stays_until_something_changes(run, saved):
    run("m.csv")
    assert run("m.csv").computed == 0
    assert run("m.csv", redo=True).computed == 1
    Path("m.csv").write_text("1.5,2\n3,0.5\n")
    assert run("m.csv").computed == 1
    assert "threshold" in saved()["m.csv"]["error"]
    assert run("m.csv", reading={"threshold": 2}).failed == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.jsonl", b'{"query": 1}\n'),
        ("rows.jsonl", b"my notes"),
        ("rows.jsonl", b"[1]\n"),
        ("rows.jsonl", b"\x93NUMPY\xff"),
        ("rows.jsonl", (SAMPLES / "format-1.jsonl").read_bytes().replace(b'"format": 1', b'"format": 3')),
        ("rows.jsonl", b'{"format": 1, "input": "cut\n' + (SAMPLES / "format-1.jsonl").read_bytes()),
        ("rows.csv", b"1,0\n0,1\n"),
        ("rows.csv", b"input,output"),
    ],
    ids=range(8),
)
def test_a_foreign_or_damaged_file_is_left_as_it_is(run, name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=r"not from a sweep|format 3"):
        run([name, "identity:3"], name, redo=True)
    with pytest.raises(InputError, match="not from a sweep"):
        run("identity:3", "other.jsonl", csv=name)
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("name", ["format-1.jsonl", "format-1.csv", "format-2.jsonl", "format-2.csv"])
def test_stored_rows_are_resumed(run, name):
    shutil.copy(SAMPLES / name, name)
    Path("m.txt").write_bytes(b"++?\n+-+\n")
    summary = run(["hadamard:{4,6}", "m.txt", "identity:3"], name, measures="mc,rank")
    assert (summary.kept, summary.computed, summary.failed) == (3, 1, 1)
    assert Path(name).read_bytes().startswith((SAMPLES / name).read_bytes())


def test_csv_holds_the_same_numbers_and_keeps_names_as_text(run, saved):
    names = ["=1+1.txt", "007", 'a,"b"\n.txt', "é.txt", "'007", "'=1", "''a"]
    for name in names:
        Path(name).write_text("++-\n+--\n-++\n")
    run(names, measures="mc", workers=1, csv="copy.csv")
    with open("copy.csv", newline="", encoding="utf-8") as stream:
        table = list(csv.DictReader(stream))
    assert [line["input"] for line in table] == [
        "'=1+1.txt",
        "'007",
        'a,"b"\\u{a}.txt',
        "é.txt",
        "''007",
        "''=1",
        "'''a",
    ]
    assert [float(line["mc_upper"]) for line in table] == [saved()[name]["mc"]["upper"] for name in names]
    assert run(names, "copy.csv", measures="mc").kept == len(names)


def test_only_the_inputs_in_flight_are_loaded(run, monkeypatch):
    loaded, ahead, named = [], [], Source.named
    monkeypatch.setattr(Source, "named", lambda name, key: loaded.append(name) or named(name, key))
    run("random:2,seed=1..200", progress=lambda _, so_far: ahead.append(len(loaded) - so_far.computed))
    assert len(ahead) == 200
    assert max(ahead) < 2


def test_blas_threads_are_limited_and_restored(run, monkeypatch):
    def threads():
        return [library["num_threads"] for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"]

    seen, build = [], sweep_task.from_spec
    monkeypatch.setattr(sweep_task, "from_spec", lambda spec: seen.append(set(threads())) or build(spec))
    run("identity:2", "loads-scipy.jsonl")
    with ThreadPoolExecutor(1) as passing:  # a thread that lived on would keep the sole right to set limits
        raised = passing.submit(threadpoolctl.threadpool_limits, 2, "blas").result()
    try:
        before = threads()
        run("identity:3..20")
        assert 2 in before
        assert threads() == before
    finally:
        with ThreadPoolExecutor(1) as passing:
            passing.submit(raised.restore_original_limits).result()
    assert seen == [{1}] * 19


def test_time_limits_leave_inputs_or_cut_rows_short(run, saved):
    assert run("random:30,seed=0..3", measures="mc", time_limit=0).left == 4
    assert not ROWS.exists()
    assert run("random:30,seed=0..3", measures="mc", time_limit_each=0).cut_short == 4
    assert run("random:30,seed=0..3", measures="mc", time_limit_each=0, redo=True).computed == 4
    assert all(row["mc"]["lower"] < row["mc"]["upper"] for row in saved().values())


def test_a_long_listing_of_classes_ends_with_the_time_limit(run, command, monkeypatch):
    assert run("all:3x3", "short.jsonl", time_limit=0).left == 3
    monkeypatch.setattr("signmat.budget.monotonic", itertools.count().__next__)
    with pytest.raises(InputError, match="'all:7x7': listing the classes takes longer than the time limit"):
        run("all:7x7", time_limit=5)
    status, _, notes = command("sweep", "all:7x7", "--time-limit", 5, "-o", ROWS)
    assert (status, "give more time" in notes, ROWS.exists()) == (2, True, False)


def test_ctrl_c_during_a_listing_ends_the_sweep_as_any_other(run, monkeypatch):
    monkeypatch.setattr("signmat.budget.Budget.stop_reason", lambda _: signal.raise_signal(signal.SIGINT))
    summary = run("all:7x7")
    assert (summary.interrupted, summary.computed, len(summary.to_frame()), ROWS.exists()) == (True, 0, 0, False)


def test_the_inputs_share_the_time_of_the_whole_run(run, pool, rigged):
    shares = []
    noting = {"identity:3": lambda job: shares.append(job.seconds) or sweep_task.compute_row(job)}
    run("identity:3..12", executor=rigged(pool, noting), workers=2, time_limit=5000)
    assert shares == [pytest.approx(1000, rel=0.1)]


def raising(error):
    def task(job):
        raise error

    return task


@pytest.mark.parametrize("task", [raising(KeyboardInterrupt), lambda job: job.row({"mc": {"status": "interrupted"}})])
def test_what_ctrl_c_cut_short_in_a_worker_is_not_saved(run, pool, rigged, saved, task):
    summary = run("identity:3..5", executor=rigged(pool, {"identity:4": task}), workers=1)
    assert (summary.interrupted, summary.left, list(saved())) == (True, 2, ["identity:3"])


def test_an_input_that_the_executor_fails_runs_once_more_alone(run, pool, rigged, saved):
    tries = iter([raising(OSError("a neighbour's fault")), sweep_task.compute_row])
    tasks = {"identity:3": raising(OSError("its own fault")), "identity:4": lambda job: next(tries)(job)}
    assert run("identity:3..6", executor=rigged(pool, tasks), workers=2).failed == 1
    assert saved()["identity:3"]["error"] == "its worker was lost: OSError: its own fault"


def test_an_executor_that_shuts_down_fails_no_input(run, pool, saved):
    with pytest.raises(SignmatError, match="takes no more work"):
        run("identity:3..6", workers=1, progress=lambda *_: pool.shutdown())
    assert list(saved()) == ["identity:3"]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ([], {}, "no input"),
        ("-", {}, "standard input"),
        (signmat.SignMatrix([[1]]), {}, "neither a path nor a spec"),
        ("random:8..3", {}, "does not rise"),
        ("rows.jsonl", {}, "overwrite the input"),
        ("identity:3", {"output": "rows.txt"}, r"\.jsonl or \.csv"),
        ("identity:3", {"output": "no/rows.csv"}, "folder does not exist"),
        ("identity:3", {"output": "rows.csv", "csv": "./rows.csv"}, "a file of its own"),
        ("identity:3", {"measures": "mc,norm"}, "trace_norm"),
        ("identity:3", {"reading": {"threshold": 1}}, "every input is a spec"),
        ("m.csv", {"reading": {"treshold": 1}}, "threshold"),
        ("identity:3", {"workers": 0}, "at least 1"),
        ("identity:3", {"executor": 4}, "Executor"),
    ],
)
def test_bad_usage_is_refused_before_any_work(run, inputs, options, message):
    with pytest.raises(InputError, match=message):
        run(inputs, **options)
    assert not list(Path().iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="locks")
@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_the_lock_holds_within_a_process_and_while_the_rows_are_read(run, name):
    def meddle(row, so_far):
        assert len(list(saved_rows(name))) == so_far.computed
        with pytest.raises(InputError, match="another sweep is writing"):
            run("identity:3..4", name)

    assert run("identity:3..4", name, progress=meddle).computed == 2
    assert len(list(saved_rows(name))) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_rows_are_not_written_into_a_file_that_was_deleted(run):
    with pytest.raises(InputError, match="deleted or replaced"):
        run("identity:3..4", progress=lambda *_: ROWS.unlink(missing_ok=True))


def test_a_full_disk_under_a_new_table_is_an_error_and_leaves_no_file(run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        run("identity:3", "rows.csv")
    assert not os.listdir()


@pytest.fixture
def on_threads(pool, monkeypatch):
    """The command, without the start of a process."""
    monkeypatch.setattr(
        "signmat.cli.commands.sweep.sweep", lambda *given, **options: sweep(*given, **options | {"executor": pool})
    )


def test_saved_paths_start_at_the_rows_and_errors_name_no_folder(run, saved, tmp_path, monkeypatch):
    for folder in ("data", "out", "copies/deep"):
        Path(folder).mkdir(parents=True)
    for name, text in {"data/m.txt": "++\n+-\n", "data/bad.csv": "1,0\n0,7\n", "out/hadamard:2": "+\n"}.items():
        Path(name).write_text(text)
    names = [tmp_path / name for name in ("data/m.txt", "data/bad.csv", "data/absent.csv", "out/hadamard:2")]
    run([*names, "hadamard:2"], "out/rows.jsonl", csv="copies/deep/rows.csv")
    rows = saved("out/rows.jsonl")
    assert set(rows) == {"../data/m.txt", "../data/bad.csv", "../data/absent.csv", "./hadamard:2", "hadamard:2"}
    assert [rows[f"../data/{name}"]["error"].split(":")[0] for name in ("bad.csv", "absent.csv")] == [
        "bad.csv",
        "absent.csv",
    ]
    assert all(tmp_path.name not in Path(name).read_text() for name in ("out/rows.jsonl", "copies/deep/rows.csv"))
    monkeypatch.chdir("data")
    assert [run("m.txt", name).kept for name in ("../out/rows.jsonl", "../copies/deep/rows.csv")] == [1, 1]


def test_a_linked_folder_does_not_bring_its_path_into_the_rows(run, saved, tmp_path):
    Path("far/away").mkdir(parents=True)
    Path("far/away/m.txt").write_text("++\n")
    Path("data").symlink_to("far/away")
    run("data/m.txt")
    run(tmp_path / "data/m.txt", "far/away/rows.jsonl")
    assert [*saved(), *saved("far/away/rows.jsonl")] == ["data/m.txt", "m.txt"]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_paths_of_format_1_start_at_the_working_folder(run, tmp_path, is_absolute):
    Path("out").mkdir()
    Path("m.txt").write_bytes(b"++?\n+-+\n")
    given = str(tmp_path / "m.txt") if is_absolute else "m.txt"
    stored = (SAMPLES / "format-1.jsonl").read_text().replace('"m.txt"', json.dumps(given))
    Path("out/rows.jsonl").write_text(stored + stored[:30])
    for _ in range(2):
        assert run([given, "hadamard:4"], "out/rows.jsonl", measures="mc,rank", csv="rows.csv").kept == 2
    assert Path("out/rows.jsonl").read_text() == stored


@pytest.mark.parametrize(("inputs", "options"), [("triangular:3", {}), ("hadamard:{4,8}", {"measures": "mc"})])
def test_the_csv_copy_never_replaces_the_only_copy_of_other_rows(run, inputs, options):
    run("hadamard:{4,8}", "first.csv")
    before = Path("first.csv").read_bytes()
    with pytest.raises(InputError, match=r"2 rows that 'rows\.jsonl' lacks"):
        run(inputs, csv="first.csv", **options)
    assert (Path("first.csv").read_bytes(), ROWS.exists()) == (before, False)
    run(inputs, csv="first.csv", force=True, **options)
    assert Path("first.csv").read_bytes() != before


def test_a_copy_is_replaced_once_its_rows_are_computed_again_and_not_before(run):
    run("hadamard:{4,8}", csv="copy.csv")
    ROWS.unlink()
    with pytest.raises(InputError, match="2 rows that"):
        run("hadamard:{4,8}", csv="copy.csv", time_limit=0)
    assert run("hadamard:{2,4,8}", csv="copy.csv").computed == len(list(saved_rows("copy.csv"))) == 3


def test_force_replaces_a_foreign_file_but_no_input_and_no_rows(run):
    Path("mine.csv").write_text("1,0\n0,1\n")
    for outputs in ({"output": "mine.csv"}, {"csv": "mine.csv"}):
        with pytest.raises(InputError, match="not from a sweep"):
            run(["mine.csv", "identity:3"], force=True, **outputs)
    assert [run("identity:3", "mine.csv", force=True).kept for _ in range(2)] == [0, 1]


@pytest.mark.usefixtures("on_threads")
def test_the_summary_comes_before_the_error_about_the_copy(command, monkeypatch):
    Path("gone").mkdir()
    monkeypatch.setattr(sweep_task, "from_spec", lambda _: Path("gone").rmdir() or signmat.SignMatrix([[1]]))
    status, text, notes = command("sweep", "identity:3", "-o", ROWS, "--csv", "gone/rows.csv", "--json")
    assert (status, json.loads(text)["computed"]) == (2, 1)
    assert "gone/rows.csv" in notes.splitlines()[-1]


@pytest.mark.usefixtures("on_threads")
def test_the_rows_that_were_cut_short_are_marked_under_the_names_given(command):
    Path("out").mkdir()
    Path("ones.txt").write_text("++\n++\n")
    inputs = ["random:30", "ones.txt", "absent.txt"]
    _, text, notes = command("sweep", *inputs, "--measures", "mc", "--time-limit-each", 0, "-o", "out/rows.jsonl")
    for shown in (text, notes):
        assert [("random:30" in line) for line in shown.splitlines() if "(time limit)" in line] == [True]
        assert ("../" in shown, shown.count("absent.txt")) == (False, 1)


@pytest.mark.parametrize(
    "task", [lambda job: sweep_task.compute_row(replace(job, version="0.0.9")), raising(ModuleNotFoundError("signmat"))]
)
def test_a_worker_of_another_version_ends_the_sweep_and_gives_no_row(run, pool, rigged, saved, task):
    with pytest.raises(InputError, match=r"a worker .*; install signmat"):
        run("identity:3..5", executor=rigged(pool, {"identity:4": task}), workers=1)
    assert list(saved()) == ["identity:3"]


def test_no_library_is_loaded_on_the_clock_of_a_row():
    script = """
import sys
from concurrent.futures import ThreadPoolExecutor
from signmat.experiments import sweep
from signmat.experiments.sweeps import job

def measured(*arguments, measured=job._measured):
    before = set(sys.modules)
    answer = measured(*arguments)
    print(*{name.split(".")[0] for name in set(sys.modules) - before} - {"signmat", *sys.stdlib_module_names})
    return answer

job._measured = measured
options = {"measures": job.SWEEP_MEASURES, "time_limit_each": 99, "executor": ThreadPoolExecutor(1)}
print(sweep("random:6", "rows.jsonl", **options).failed)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == ["0"]


def test_one_gpu_gets_one_worker():
    with opened_workers(None, None, 1, "cuda") as by_default, opened_workers(None, 3, 1, "cuda") as asked:
        assert (by_default.capacity(), asked.capacity()) == (1, 3)


def test_on_windows_the_lock_is_on_a_byte_beyond_the_rows(monkeypatch):
    locked = []

    def locking(descriptor, mode, length):
        if (place := os.lseek(descriptor, 0, os.SEEK_CUR)) in locked:
            raise PermissionError
        locked.append(place)

    ROWS.write_bytes(b"row")
    with ROWS.open("rb") as first, ROWS.open("rb") as second:
        monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
        monkeypatch.setattr(rows_file, "sys", SimpleNamespace(platform="win32"))
        assert [rows_file._lock(first), rows_file._lock(second)] == [True, False]
        assert (locked[0] > 10**12, first.read(), second.read()) == (True, b"row", b"row")


@pytest.mark.parametrize(("machine", "cut_short"), [({}, 1), ({"sent_from": "elsewhere"}, 0)])
def test_the_wait_for_a_worker_counts_against_the_whole_run(run, pool, rigged, machine, cut_short):
    late = {"random:8": lambda job: sweep_task.compute_row(replace(job, sent_at=job.sent_at - 1000, **machine))}
    assert run("random:8", measures="mc", executor=rigged(pool, late), time_limit=1000).cut_short == cut_short


def test_rows_name_nothing_that_was_left_out_and_still_tell_their_options_apart(run, saved):
    Path("p.csv").write_text("Patients of Dr Roe\n\nname,status,q1,q2\nAnn,1,1,0\nBo,0,0,1\n\nCall Ann on 555-0100\n")
    Path("q.csv").write_text("name,q1,q2\nAnn,1,0\nBo,0,1\n")
    assert run(["p.csv", "q.csv"], reading={"drop": ["status"]}, csv="copy.csv").failed == 1
    assert not re.search("Roe|555-|status'|\\[\"+status", ROWS.read_text() + Path("copy.csv").read_text())
    with pytest.raises(InputError, match="other options"):
        run("p.csv", reading={"drop": ["q1"]})
    released = saved()["p.csv"] | {"format": 1}
    released["options"]["reading"]["drop"] = ["status"]
    Path("released.jsonl").write_text(json.dumps(released) + "\n")
    assert [run("p.csv", name, reading={"drop": ["status"]}).kept for name in (ROWS, "released.jsonl")] == [1, 1]
