"""Runs the engine's work, beside the event loop unless it is quick, and stops what passes its budget.

The engine counts its own work, so that one snapshot always gets one answer. This is the backstop for what it fails to
count. There is one thread: more would share the interpreter's lock, and the engine's caches are not made for them. A
process could simply be killed, but would add half again to the service's memory.
"""

import asyncio
import ctypes
import mmap
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from bot.quick_try import TooSlow, can_try, try_quickly

T = TypeVar("T")
SECONDS = 10.0
MEGABYTES = 80
_IN_PLACE_SECONDS = 0.05
_WATCH_SECONDS = 0.05
_STOP_AGAIN_SECONDS = 1
_THREAD = ThreadPoolExecutor(1, "engine")
_in_hand: set[Future[Any]] = set()


class OverBudget(Exception):
    """Its text completes "It took…"."""


class _Stop(BaseException):
    """No `except Exception` in the engine can swallow it."""


@dataclass
class Budget:
    """The processor time that one question has spent, over all its rounds."""

    spent: float = 0
    _is_quick: bool = True

    async def run(self, work: Callable[[], T]) -> T:
        """Raises OverBudget. `work` may be stopped anywhere and begun again, so it must be pure, and take no lock."""
        if self._is_quick and self.spent <= SECONDS and can_try() and all(job.done() for job in tuple(_in_hand)):
            began = time.thread_time()
            try:
                return try_quickly(work, _IN_PLACE_SECONDS)
            except TooSlow:
                self._is_quick = False
            finally:
                self.spent += time.thread_time() - began
        return await self._run_beside(_Job(work))

    async def _run_beside(self, job: "_Job[T]") -> T:
        _in_hand.add(submitted := _THREAD.submit(job.run))
        submitted.add_done_callback(_in_hand.discard)
        future = asyncio.wrap_future(submitted)
        try:
            while self.spent + job.seconds <= SECONDS:
                if job.growth > MEGABYTES * 1e6:
                    raise OverBudget(f"more than {MEGABYTES} MB of memory")
                if (await asyncio.wait([future], timeout=_WATCH_SECONDS))[0]:
                    return future.result()
            raise OverBudget(f"more than {SECONDS:g} s of work")
        finally:
            self.spent += job.seconds
            future.cancel()
            _stop(job, submitted)


class _Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._thread: int | None = None
        self._is_stopped = False
        self._began = self._took = 0.0
        self._resident = 0

    def run(self) -> T:
        thread = threading.get_ident()
        try:
            with self._lock:
                if self._is_stopped:
                    raise _Stop
                self._began, self._thread = _processor_time(thread), thread
            return self._work()
        finally:
            # A stop that came late lands in the call below, and so cannot hit the next job. It is not withdrawn,
            # since after that Python 3.11 hangs under any debugger or tracer.
            with self._lock:
                self._took, self._thread = _processor_time(thread) - self._began, None

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._thread is not None:
                _raise_in(self._thread, _Stop)

    @property
    def seconds(self) -> float:
        return self._took if (thread := self._thread) is None else _processor_time(thread) - self._began

    @property
    def growth(self) -> int:
        """The bytes that the process has grown by since this was first seen running."""
        if self._thread is None:
            return 0
        now = _resident_bytes()
        self._resident = self._resident or now
        return now - self._resident


def _stop(job: _Job[T], submitted: Future[T]) -> None:
    """Python ignores an exception that lands in a finalizer, so it is raised again until the job has ended."""
    if not submitted.done():
        job.stop()
        asyncio.get_running_loop().call_later(_STOP_AGAIN_SECONDS, _stop, job, submitted)


def _raise_in(thread: int, kind: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


def _processor_time(thread: int) -> float:
    """Where one thread's time cannot be read, as on macOS, it is the whole process's."""
    clock_of = getattr(time, "pthread_getcpuclockid", None)
    return time.clock_gettime(clock_of(thread)) if clock_of else time.process_time()


def _resident_bytes() -> int:
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0
