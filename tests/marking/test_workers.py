import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from symbayes.marking import limits
from symbayes.marking.deadline import OutOfTime, within
from symbayes.marking.workers import Failure, Pool, beat


def spin():
    while True:
        pass


def stall():
    beat("a.tex:7:1")
    return 9**9**9  # One call into C, which nothing but a kill can stop.


def hoard():
    blocks = [b"x" * 10_000_000 for _ in range(20)]
    time.sleep(60)
    return blocks


def plod():
    for line in range(8):
        beat(line)
        time.sleep(0.25)
    return "finished"


def results(*calls, jobs=2):
    with Pool(jobs) as pool:
        return list(pool.map(("a.tex", call) for call in calls))


@pytest.mark.parametrize(
    ("fault", "limit", "message"),
    [
        (partial(os._exit, 1), {}, "a.tex: the process that was checking this crashed"),
        (partial(divmod, 1, 0), {}, "ZeroDivisionError"),
        (stall, {"STEP_SECONDS": 3}, "a.tex:7:1: the time for one step is past the limit of 3 s"),
        (hoard, {"MEMORY_BYTES": 150_000_000}, "memory for one file is past the limit of 150,0"),
    ],
)
def test_one_call_s_fault_costs_no_other_s_result(fault, limit, message, monkeypatch):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with ThreadPoolExecutor(1) as thread:  # Where no signal could reach.
        calls = partial(abs, -1), fault, partial(abs, -2)
        first, failure, last = thread.submit(results, *calls, jobs=1).result()
    assert (first, last) == (1, 2)
    assert message in failure.message


def test_the_time_for_a_step_starts_again_at_each_step_but_a_file_s_does_not(monkeypatch):
    with Pool(1) as pool:
        assert list(pool.map([("a.tex", partial(beat, "ready"))])) == [None]
        monkeypatch.setattr(limits, "STEP_SECONDS", 1.5)
        assert list(pool.map([("a.tex", plod)])) == ["finished"]
        monkeypatch.setattr(limits, "FILE_SECONDS", 0.3)
        (failure,) = pool.map([("a.tex", plod)])
    assert isinstance(failure, Failure)
    assert "the time for one file" in failure.message


def test_results_keep_their_order_and_stray_output_does_no_harm():
    calls = [partial(time.sleep, 0.3), partial(print, "noise", flush=True)]
    calls += [partial(abs, k) for k in range(300)]
    assert results(*calls) == [None, None, *range(300)]


def test_a_process_that_has_grown_is_replaced_and_none_is_left_behind(monkeypatch):
    assert len(set(results(os.getpid, os.getpid, jobs=1))) == 1
    monkeypatch.setattr(limits, "WORN_BYTES", 1)
    pids = set(results(os.getpid, os.getpid, jobs=1))
    assert len(pids) == 2
    assert not any(map(psutil.pid_exists, pids))


def test_a_submission_cannot_pose_as_a_module(folder):
    folder({"pickle.py": "raise SystemExit", "symbayes/__init__.py": "raise SystemExit"})
    assert results(partial(abs, -1)) == [1]


def test_a_deadline_stops_its_own_thread_and_no_other():
    with ThreadPoolExecutor(2) as threads:
        late = threads.submit(within, 0.1, spin)
        timely = threads.submit(within, 30, lambda: time.sleep(0.4) or "done")
        assert isinstance(late.exception(timeout=20), OutOfTime)
        assert timely.result() == "done"
