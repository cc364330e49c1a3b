"""The entry point. It imports next to nothing before it can catch a Ctrl-C."""

import atexit
import gc
import sys
from time import monotonic


def main(argv: list[str] | None = None) -> int:
    started = monotonic()  # --time-limit counts the command's imports too
    if argv is None:  # the process is the command's own, and need not search all its modules for garbage as it ends
        atexit.register(gc.freeze)
    try:
        from signmat.cli.running import run_command

        return run_command(argv, started)
    except KeyboardInterrupt:
        print("signmat: interrupted", file=sys.stderr)
        return 130
