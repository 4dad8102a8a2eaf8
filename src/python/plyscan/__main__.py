"""The `plyscan` command, as the wheel installs it."""

import signal
import sys

from . import _native


def _launcher() -> list[str]:
    """The command with which the server starts another plyscan, to run its SQL."""
    # With `-m plyscan`, a file of that name in the current folder would be run instead.
    same_modules = f"import sys; sys.path[:] = {list(map(str, sys.path))!a}"
    run = "from plyscan.__main__ import main; sys.exit(main())"
    return [sys.executable, "-c", f"{same_modules}; {run}"]


def main() -> int:
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["plyscan", *sys.argv[1:]], _launcher())


if __name__ == "__main__":
    sys.exit(main())
