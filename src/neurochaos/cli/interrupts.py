"""What Ctrl-C and `kill` do while a command runs."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def handled_by(handler: Callable[[int, FrameType | None], object], *numbers: int) -> Iterator[None]:
    """Give these signals a handler for a while. Only the main thread can, so others do nothing."""
    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if (before := signal.signal(number, handler)) is not None:
                    restoring.callback(signal.signal, number, before)
        yield
