"""Tries work on the main thread, and gives it up if it is not done quickly.

Most runs of the engine take a few milliseconds, and handing each to another thread would add much to that.
"""

import gc
import signal
import threading
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import TypeVar

T = TypeVar("T")


class TooSlow(BaseException):
    """No `except Exception` in the work can swallow it."""


def can_try() -> bool:
    """Only the main thread is told of signals, and Windows has no timer for them."""
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


def try_quickly(work: Callable[[], T], seconds: float) -> T:
    """Raises TooSlow from any point of `work`, once the process has computed for that long."""
    _listen()
    # Python ignores an exception that lands in a finalizer. So no collection may run those of other code meanwhile,
    # and the timer repeats.
    gc.disable()
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        return _interruptibly(work)
    except SystemError as error:  # This is what becomes of it in a callback from C, as tree-sitter's is.
        raise TooSlow from error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        gc.enable()


def _interruptibly(work: Callable[[], T]) -> T:
    return work()


@cache
def _listen() -> None:
    signal.signal(signal.SIGVTALRM, _interrupt)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    """The stack decides, so a signal that comes late cannot hit the event loop."""
    while frame:
        if frame.f_code is _interruptibly.__code__:
            raise TooSlow
        frame = frame.f_back
