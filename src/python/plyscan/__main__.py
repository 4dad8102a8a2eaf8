"""The `plyscan` command, as the wheel installs it."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["plyscan", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
