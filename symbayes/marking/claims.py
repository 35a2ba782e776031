"""Checking one claim. That takes milliseconds, so it is done in this process, under a deadline."""

from collections.abc import Sequence
from typing import Any

from symbayes.marking import limits
from symbayes.marking.deadline import OutOfTime, within
from symbayes.verify.report import FileReport, Place, StepReport

_NAME = "<claim>"


def check(claim: Any, assume: Sequence[str], explain: bool = True) -> FileReport:
    """Without `explain`, the verdicts are the same, but the search for the slip is left out."""
    from symbayes.verify.checker import check_claim

    try:
        return within(limits.STEP_SECONDS, lambda: check_claim(claim, assume, explain))
    except OutOfTime:
        cause = f"the time for one step is past the limit of {limits.STEP_SECONDS} seconds"
    except (RecursionError, MemoryError):
        cause = "the claim is past the limit of nesting or memory that can be handled"
    place = Place(_NAME, None, 1, 1, 1, 1, ())
    step = StepReport(place=place, verdict="undecided", code="past-limit", message=(cause,))
    return FileReport(_NAME, (step,))
