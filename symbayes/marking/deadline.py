"""A time limit inside this process. It needs no signals, so it holds in any thread and on Windows.

A watchdog thread has the interpreter raise `OutOfTime` in the thread that is late. That stops
Python code, but not one long call into C: only killing a process does, as `workers` does for files.
"""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")
_TICK = 0.1  # Seconds.

_due: dict[int, float] = {}  # By thread.
_lock = threading.Lock()
_watchdog: threading.Thread | None = None


class OutOfTime(BaseException):
    """Not an `Exception`, so that the code it interrupts cannot catch it by accident."""


def within(seconds: float, work: Callable[[], _Result]) -> _Result:
    """What `work` returns, or `OutOfTime`."""
    global _watchdog
    me = threading.get_ident()
    try:
        with _lock:
            _due[me] = time.monotonic() + seconds
            if _watchdog is None or not _watchdog.is_alive():  # A forked child has no threads.
                _watchdog = threading.Thread(target=_watch, name="symbayes-deadline", daemon=True)
                _watchdog.start()
        return work()
    finally:
        with _lock:
            if _due.pop(me, None) is None:
                _raise_in(me, None)  # If the work ended just as it was due, take that back.


def _watch() -> None:
    global _watchdog
    while True:
        time.sleep(_TICK)
        with _lock:
            for thread in [thread for thread, due in _due.items() if due < time.monotonic()]:
                del _due[thread]
                _raise_in(thread, OutOfTime)
            if not _due:
                _watchdog = None
                return


def _raise_in(thread: int, error: type[BaseException] | None) -> None:
    import ctypes

    pending = ctypes.py_object(error) if error else None
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), pending)
