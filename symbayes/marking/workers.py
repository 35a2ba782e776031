"""Calls made in other processes, which are killed and replaced when they pass a limit.

They are plain subprocesses that exchange pickles over pipes. `multiprocessing` would import the
caller's script again in each, and its pools cannot kill one task and keep the others.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, LifoQueue, SimpleQueue
from threading import Thread
from typing import IO, Any, Self, TypeVar

from symbayes.errors import InputError
from symbayes.marking import limits
from symbayes.marking.faults import describe, past

_Result = TypeVar("_Result")
_TICK = 0.1  # Seconds between looks at a process's time and memory.
_AHEAD = 64  # Results that may wait, for each process, behind a slow one.
# The path is the caller's, so that a submission in the working folder cannot pose as a module.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from symbayes.marking.workers import serve; serve()"
)

_replies: IO[bytes] | None = None  # In a worker, the pipe to its parent.


@dataclass(frozen=True)
class Failure:
    """A call gave no result. The message names the place and the cause."""

    message: str


def beat(place: object) -> None:
    """In a worker: work at this place has begun, so the time for a step starts again."""
    if _replies:
        _reply("at", str(place))


def _reply(kind: str, value: object) -> None:
    assert _replies
    _replies.write(pickle.dumps((kind, value)))
    _replies.flush()


def _relay(pipe: IO[bytes], into: SimpleQueue[Any], at_end: Callable[[], object]) -> None:
    with suppress(Exception), pipe:  # A killed process leaves half a pickle.
        while True:
            into.put(pickle.load(pipe))
    at_end()


def serve() -> None:
    """The life of a worker. It ends with its parent, even in the middle of a call."""
    global _replies
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _replies, calls = open(os.dup(1), "wb"), SimpleQueue[Any]()  # noqa: SIM115
    os.dup2(2, 1)  # A stray print must not land among the pickles.
    Thread(target=_relay, args=(sys.stdin.buffer, calls, lambda: os._exit(0)), daemon=True).start()
    _reply("pid", os.getpid())  # On Windows, a launcher stands between us and the parent.
    while True:
        name, call = calls.get()
        try:
            _reply("done", pickle.loads(call)())
        except Exception as error:
            _reply("done", Failure(describe(error, name)))


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *filter(None, map(str, sys.path))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
        )
        self._pid, self._calls = self._process.pid, 0
        self._inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        arguments = self._process.stdout, self._inbox, lambda: self._inbox.put(("ended", None))
        Thread(target=_relay, args=arguments, daemon=True).start()

    def memory(self) -> int:
        import psutil

        try:
            return int(psutil.Process(self._pid).memory_info().rss)
        except psutil.Error:
            return 0

    def is_fit(self) -> bool:
        is_fresh = self._calls < limits.WORN_CALLS and self.memory() < limits.WORN_BYTES
        return is_fresh and self._process.poll() is None

    def call(self, name: str, work: Callable[[], _Result]) -> _Result | Failure:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # If the process is gone, the inbox will say so.
            pickle.dump((name, pickle.dumps(work)), self._process.stdin)
            self._process.stdin.flush()
        self._calls += 1
        place, cause = name, ""
        began = heard = looked = time.monotonic()
        while not cause:
            with suppress(Empty):
                kind, value = self._inbox.get(timeout=_TICK)
                heard = time.monotonic()
                match kind:
                    case "done":
                        return value
                    case "pid":
                        self._pid = value
                    case "at":
                        place = value
                    case "ended":
                        cause = f"{place}: the process that was checking this crashed or was killed"
            if not cause and (now := time.monotonic()) - looked >= _TICK:
                looked, cause = now, self._excess(place, now - heard, now - began)
        self.kill()
        return Failure(cause)

    def _excess(self, place: str, step: float, file: float) -> str:
        for used, limit, what, unit in (
            (step, limits.STEP_SECONDS, "the time for one step", "seconds"),
            (file, limits.FILE_SECONDS, "the time for one file", "seconds"),
            (self.memory(), limits.MEMORY_BYTES, "the memory for one file", "bytes"),
        ):
            if used > limit:
                return f"{place}: {past(what, limit, unit)}"
        return ""

    def kill(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()


class Pool:
    """Up to `jobs` workers, each started when it is first needed."""

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"the number of jobs must be at least 1, not {jobs}")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._jobs = jobs or cores or 1
        self._threads = ThreadPoolExecutor(self._jobs)
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._workers: set[_Worker] = set()
        self._closed = False

    def map(
        self, calls: Iterable[tuple[str, Callable[[], _Result]]]
    ) -> Iterator[_Result | Failure]:
        """The result of each named call, in the order given. A call must be picklable."""
        pending: deque[Future[_Result | Failure]] = deque()
        for name, work in calls:
            pending.append(self._threads.submit(self._call, name, work))
            if len(pending) >= _AHEAD * self._jobs:
                yield _awaited(pending.popleft())
        while pending:
            yield _awaited(pending.popleft())

    def _call(self, name: str, work: Callable[[], _Result]) -> _Result | Failure:
        worker = self._worker()
        if self._closed:
            worker.kill()
        try:
            return worker.call(name, work)
        finally:
            self._idle.put(worker)

    def _worker(self) -> _Worker:
        with suppress(Empty):
            worker = self._idle.get_nowait()
            if worker.is_fit():
                return worker
            worker.kill()
            self._workers.remove(worker)
        self._workers.add(worker := _Worker())
        return worker

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers):
            worker.kill()
        self._threads.shutdown()


def _awaited(future: Future[_Result]) -> _Result:
    while True:
        with suppress(TimeoutError):  # On Windows, Ctrl-C does not end a wait with no limit.
            return future.result(timeout=1)
