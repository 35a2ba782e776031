"""The time and the verdict of `check` on single steps, beside two other checkers.

    python benchmarks/claims.py CASES

CASES is a folder with claims.jsonl; the lines with `"timed": true` are used. In each round, each
checker gets a fresh process, warms up on other steps, and then meets every timed step once.
"""

import argparse
import json
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from tables import show

WARM_UP = [r"(p+q)^2 = p^2 + 2pq + q^2", r"\ln(2u) = \frac{u}{3}", r"u^T B^{-1} v = v^T B u"]


def ours(claim, assume, report=False):
    import symbayes

    result = symbayes.check(claim, assume)
    if report:
        result.render()
    return {"proved": True, "tested": True, "wrong": False}.get(result.verdict)


def math_verify(claim, _):
    from math_verify import parse, verify

    return verify(*(parse(f"${side}$") for side in claim.split(" = ")))


def latex2sympy(claim, _):
    from latex2sympy2_extended import latex2sympy
    from sympy import simplify

    try:
        left, right = map(latex2sympy, claim.split(" = "))
        return simplify(left - right) == 0
    except Exception:  # Its parser raises the base class.
        return None


CHECKERS = {
    "symbayes": ours,
    "symbayes, with the likely slip found and the report written": partial(ours, report=True),
    "Math-Verify": math_verify,
    "latex2sympy2-extended + simplify": latex2sympy,
}


def timed(checker, cases):
    """For each case, whether it is accepted (None for no answer) and the seconds taken."""
    for claim in WARM_UP:
        checker(claim, [])
    results = []
    for case in cases:
        start = time.perf_counter()
        accepted = checker(case["claim"], case.get("assume", []))
        results.append((accepted, time.perf_counter() - start))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    lines = (arguments.cases / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case.get("timed")]
    truths = [case["expect"] != "wrong" for case in cases]

    rounds = {name: [] for name in CHECKERS}
    for _ in range(arguments.rounds):
        for name, checker in CHECKERS.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                rounds[name].append(process.submit(timed, checker, cases).result())

    medians = {name: median(t for run in runs for _, t in run) for name, runs in rounds.items()}
    rows = []
    for name, (first, *_) in rounds.items():
        count = Counter(zip(truths, (accepted for accepted, _ in first), strict=True))
        rows.append(
            [
                name,
                f"{1000 * medians[name]:.1f} ms",
                f"{medians['Math-Verify'] / medians[name]:.1f}x",
                f"{count[True, True]} of {truths.count(True)}",
                f"{count[False, False]} of {truths.count(False)}",
                count[False, True],
                count[True, None] + count[False, None],
            ]
        )
    verdicts = "True steps accepted", "False steps refused", "False steps accepted", "No answer"
    show(["Checker", "Median time", "Speed against Math-Verify", *verdicts], rows)


if __name__ == "__main__":
    main()
