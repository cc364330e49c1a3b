import pytest

from signmat.cli.main import main


@pytest.fixture
def command(capsys):
    """Runs the command in this process, and returns its exit status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out, captured.err

    return run
