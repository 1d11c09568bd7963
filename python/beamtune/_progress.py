"""Shows the progress of long calls on `sys.stderr`, which a notebook displays too."""

import sys
import time
import warnings
from pathlib import Path

# A call that is over within this many seconds shows no bar.
BAR_DELAY = 0.5
BAR_WIDTH = 32
PACKAGE_FOLDER = str(Path(__file__).parent)


class Progress:
    """Receives the events of one call. The native module calls its methods, on the calling thread.

    A call that `narrates` prints the lines that the command prints. In any other, notes become warnings.
    """

    def __init__(self, is_shown: bool, narrates: bool = False) -> None:
        self._is_shown = is_shown and sys.stderr is not None
        self._narrates = narrates
        self._started = time.monotonic()
        self._drawn_width = 0

    def say(self, text: str) -> None:
        if self._is_shown and self._narrates:
            self.clear()
            print(text, file=sys.stderr, flush=True)

    def note(self, text: str) -> None:
        if self._narrates:
            self.say(text)
        else:
            self.clear()
            warn(text.removeprefix("note: "))

    def draw(self, stage: str, done: int, steps: int | None) -> None:
        seconds = time.monotonic() - self._started
        if not self._is_shown or seconds < BAR_DELAY or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
            return
        if steps:
            line = f"{stage:14} [{'=' * (BAR_WIDTH * done // steps):{BAR_WIDTH}}] {done}/{steps}"
        else:
            line = f"{stage:14} {seconds:.0f} s"
        print("\r" + line.ljust(self._drawn_width), end="", file=sys.stderr, flush=True)
        self._drawn_width = len(line)

    def clear(self) -> None:
        if self._drawn_width:
            print("\r" + " " * self._drawn_width + "\r", end="", file=sys.stderr, flush=True)
            self._drawn_width = 0


def warn(text: str) -> None:
    """Gives a warning that points to the first caller outside this package."""
    level = 1
    while sys._getframe(level - 1).f_code.co_filename.startswith(PACKAGE_FOLDER):
        level += 1
    warnings.warn(text, stacklevel=level)
