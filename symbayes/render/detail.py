"""A brief derivation: the minor steps are folded into those that follow them."""

from dataclasses import replace

from symbayes.derive.model import Chain, Derivation, Step
from symbayes.terms.facts import Relation

_NEUTRAL = (Relation.EQUAL, Relation.EQUIVALENT)  # Put before or after a relation, they keep it.
_NOT_TRANSITIVE = (Relation.UNEQUAL, Relation.ROUNDED)


def _merged(first: Step, second: Step) -> Step | None:
    """One step for the two, if its relation and its verdict would both be true of it."""
    # The terms that the second drops are marked on the line that the first reaches.
    if not (first.minor and first.proof) or second.dropped:
        return None
    if first.relation in _NEUTRAL and not first.dropped:
        return second
    alike = second.relation == first.relation or second.relation in _NEUTRAL
    if not alike or first.relation in _NOT_TRANSITIVE:
        return None
    reason = (*first.reason, " ", *second.reason)
    return replace(second, relation=first.relation, reason=reason, dropped=first.dropped)


def _brief(chain: Chain) -> Chain:
    steps: list[Step] = []
    for step in chain.steps:
        if steps and (both := _merged(steps[-1], step)):
            steps[-1] = both
        else:
            steps.append(step)
    return replace(chain, steps=tuple(steps))


def at_detail(derivation: Derivation, detail: str) -> Derivation:
    if detail == "full":
        return derivation
    body = (_brief(block) if isinstance(block, Chain) else block for block in derivation.body)
    return replace(derivation, body=tuple(body))
