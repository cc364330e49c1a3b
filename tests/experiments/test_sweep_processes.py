"""Real processes, and what happens when they are killed."""

import errno
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from signmat.cli.main import main
from signmat.experiments import sweep
from signmat.experiments.processes import LocalProcesses, LostWorkerError

pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.skipif(sys.platform == "win32", reason="signals")]

# The sign rank of the second takes far longer than any test waits.
INPUTS = ["hadamard:2", "random:600", "hadamard:4"]
OPTIONS = ["--measures", "dc", "--workers", "1", "--json", "-o", "rows.jsonl"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def workers_of(command):
    """Its other children only clean up after it."""
    return [child for child in psutil.Process(command.pid).children() if "--process-name" in child.cmdline()]


@contextmanager
def started(*arguments):
    """Python with these arguments, in a process group of its own, as on a terminal."""
    command = subprocess.Popen(
        [sys.executable, "-P", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background, or under nohup, would pass on its own deafness.
        preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
    )
    with command:
        try:
            yield command
        finally:
            command.kill()


@pytest.fixture
def busy(monkeypatch):
    """A command that has saved its first row, and its worker, which is deep in the second input."""
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with started("-m", "signmat", "sweep", *INPUTS, *OPTIONS) as command:
        assert command.stderr.readline().startswith("[1/3] hadamard:2: dc 2")
        (worker,) = workers_of(command)
        idle = worker.cpu_times().user
        wait_until(lambda: worker.cpu_times().user > idle + 0.2)
        yield command, worker


def test_a_killed_worker_costs_one_row(busy, saved):
    command, worker = busy
    assert worker.environ()["OMP_NUM_THREADS"] == "1"
    worker.kill()
    assert json.loads(command.communicate(timeout=120)[0])["failed"] == 1
    assert command.returncode == 0
    assert "killed by signal 9" in saved()["random:600"]["error"]
    assert saved()["hadamard:4"]["dc"]["upper"] == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_saves_nothing_half_done_and_leaves_no_process(busy, saved, number):
    command, worker = busy
    children = psutil.Process(command.pid).children()
    os.killpg(command.pid, number)
    output, notes = command.communicate(timeout=120)
    assert (command.returncode, json.loads(output)["left"]) == (128 + number, 2)
    assert (notes.count("\n"), notes[:8]) == (1, "Stopping")
    assert not worker.is_running()
    assert list(saved()) == ["hadamard:2"]
    wait_until(lambda: all(map(has_ended, children)))


def test_ctrl_c_while_a_worker_starts_is_as_quiet():
    Path("large.txt").write_text(("+-" * 500 + "\n") * 1000)  # more than a pipe holds
    with started("-m", "signmat", "sweep", "large.txt", "random:600", *OPTIONS) as command:
        wait_until(lambda: any(worker.cpu_times().user > 0.02 for worker in workers_of(command)))
        os.killpg(command.pid, signal.SIGINT)
        output, notes = command.communicate(timeout=120)
    assert (command.returncode, json.loads(output)["left"], notes.count("\n"), notes[:8]) == (130, 2, 1, "Stopping")


def test_a_death_spares_the_neighbour_and_an_idle_one_costs_nothing():
    def pid_once_told():
        while not os.path.exists("go"):
            time.sleep(0.01)
        return os.getpid()

    with LocalProcesses(threads=1) as processes:
        neighbour = processes.submit(pid_once_told)
        with pytest.raises(LostWorkerError, match="exit status 3"):
            processes.submit(os._exit, 3).result()
        Path("go").touch()
        idle = psutil.Process(neighbour.result())
        idle.kill()
        wait_until(lambda: not idle.is_running())
        time.sleep(0.5)  # for its pool to take note
        assert processes.submit(os.getpid).result() != idle.pid


def test_workers_run_neither_the_callers_script_nor_files_beside_the_rows(saved):
    Path("random.py").write_text("open('shadowed', 'w')")
    Path("script.py").write_text(
        "from signmat.experiments import sweep\n"
        "print('begun', flush=True)\n"
        "sweep('identity:3..5', 'rows.jsonl', measures='rank', workers=2)\n"
    )
    with started("script.py") as command:
        assert command.communicate(timeout=120) == ("begun\n", "")
    assert len(saved()) == 3
    assert sorted(os.listdir()) == ["random.py", "rows.jsonl", "script.py"]


def test_a_killed_sweep_takes_its_worker_along_and_frees_its_file(busy, saved, capsys):
    command, worker = busy
    again = ["sweep", "hadamard:2", "hadamard:4", *OPTIONS]
    assert main(again) == 2
    assert "another sweep is writing" in capsys.readouterr().err
    command.kill()
    command.wait()
    wait_until(lambda: has_ended(worker))
    assert main(again) == 0
    assert json.loads(capsys.readouterr().out)["kept"] == 1
    assert list(saved()) == ["hadamard:2", "hadamard:4"]


def test_a_broken_process_pool_loses_no_row(saved):
    class Dying(ProcessPoolExecutor):
        def submit(self, function, job):
            call = (signal.raise_signal, signal.SIGKILL) if job.source.name == "identity:5" else (function, job)
            return super().submit(*call)

    with Dying(2, multiprocessing.get_context("spawn")) as pool:
        summary = sweep("identity:3..9", "rows.jsonl", measures="rank", executor=pool)
    assert (summary.computed, summary.failed, summary.fell_back) == (7, 0, True)
    assert [saved()[f"identity:{n}"]["rank"]["lower"] for n in range(3, 10)] == list(range(3, 10))


def test_the_command_shows_the_rows_in_the_order_of_the_inputs(capsys):
    Path("a\x1b.txt").write_text("+?\n+-\n")
    options = ["--measures", "rank", "--workers", "1", "-o", "rows.csv"]
    assert main(["sweep", "identity:4", "a\x1b.txt", "hadamard:6", *options]) == 0
    capsys.readouterr()
    assert main(["sweep", "hadamard:6", "a\x1b.txt", "identity:4", *options]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split() for line in lines[1:3]] == [[r"a\x1b.txt", "2", "x", "2", "none"], ["identity:4", *"4x44"]]
    assert "3 inputs: 0 computed, 3 kept from an earlier run. The rows are in rows.csv." in lines
    assert any("none exists" in line for line in lines)
    assert main(["sweep", "hadamard:6", *options]) == 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_workers_that_a_pool_forks_do_not_keep_the_lock(saved):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        sweep("identity:3", "rows.jsonl", measures="rank", executor=pool)
        assert sweep("identity:3..4", "rows.jsonl", measures="rank", executor=pool).kept == 1
    assert list(saved()) == ["identity:3", "identity:4"]


def test_a_file_system_without_locks_is_no_obstacle(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    assert sweep("identity:3", "rows.jsonl", measures="rank").computed == 1


def test_a_sweep_runs_with_standard_error_closed(saved):
    command = [sys.executable, "-m", "signmat", "sweep", "triangular:3", "--measures", "mc", "-o", "rows.jsonl"]
    done = subprocess.run(["sh", "-c", '"$@" --workers 2 2>&-', "sh", *command], stdout=subprocess.PIPE)
    assert done.returncode == 0
    assert [row["mc"]["lower"] for row in saved().values()] == [pytest.approx(5 / 3, rel=1e-4)]
