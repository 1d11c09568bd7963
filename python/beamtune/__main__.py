"""The `beamtune` command, which is also `python -m beamtune`."""

import signal
import sys

from . import _native
from ._experiment import name_cluster_program


def main() -> int:
    """Runs the command line of this process, and returns its exit status."""
    # Python only notes a Ctrl-C for later, while the command expects it to end the process.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    name_cluster_program()
    return _native.command(["beamtune", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
