"""The `cosen` command, which lives in the extension so that a wheel holds the library once."""

import os
import signal
import sys

from cosen import _core


def main() -> int:
    # Ctrl-C and a closed pipe end it as they end the program that CMake builds.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_command([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
