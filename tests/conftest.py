import gc
import importlib.util
import signal
import subprocess
import sys

import pytest

from signmat.cli.main import main


def pytest_configure():
    """With all the libraries and tests in memory, the usual rate of garbage collection takes much of a run."""
    gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A job in the background ignores SIGINT, and so would every process that a test starts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def without_final_polynomials(monkeypatch):
    """They take seconds to raise the lower end of a Hadamard matrix of order 8, and leave all else as it was."""
    monkeypatch.setattr("signmat.solvers.sign_rank.portfolio.polynomial_refutation", lambda *_, **__: iter(()))


@pytest.fixture
def command(capsys):
    """Runs the command in this process, and returns its exit status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out, captured.err

    return run


@pytest.fixture
def assert_loads():
    """Runs code in a new interpreter. It must succeed, load the module `needed`, and load none of `never`."""

    def run(code, needed, *, never):
        absent = [name for name in never if importlib.util.find_spec(name) is None]
        assert not absent, "a module that does not exist is never loaded"
        script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n{code}"
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        loaded = set(done.stderr.splitlines()[-1].split())
        assert needed in loaded
        assert not loaded.intersection(never)

    return run
