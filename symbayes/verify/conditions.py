"""Stacks of equations and inequalities: each line must say what the one before it says."""

from dataclasses import dataclass, replace

from symbayes.kernel.goals import COMPARISONS as OPERATORS
from symbayes.read.meaning import phrases
from symbayes.read.meaning.conventions import LOSSES, stem
from symbayes.read.source import Span
from symbayes.terms import nodes as n
from symbayes.terms.facts import Claim, Define, Fact, Holds, Relation
from symbayes.terms.nodes import Term
from symbayes.terms.unfold import unfold
from symbayes.terms.walk import subterms, variables
from symbayes.verify import findings
from symbayes.verify.doubts import VAGUE, doubt, unknowns
from symbayes.verify.judging import Outcome, judge
from symbayes.verify.page import Page

_RELATIONS = {op: relation for relation, op in OPERATORS.items()}


@dataclass
class Premise:
    condition: Term
    at: int  # Its line.
    earlier: list[Term]  # Lines that a step may go back to.
    decides: Term | None  # The class that the words before it name.


def as_claim(condition: n.Rel) -> Claim:
    return Claim(condition.left, _RELATIONS[condition.op], condition.right)


def is_about_data(page: Page, t: Term) -> bool:
    """Whether it varies with the observation, as a rule does and an assumption does not."""
    x = page.scope.feature
    return any(
        isinstance(p, n.Sym)
        and (p.name == x or p.args)
        or isinstance(p, n.Prob)
        and (p.given or len(p.events) > 1)
        for p in subterms(t)
    )


def _boundary(t: Term) -> Term:
    return replace(t, op="=") if isinstance(t, n.Rel) else t


def _is_equation(t: Term) -> bool:
    return all(
        p.op == "=" for p in (t.parts if isinstance(t, n.Logic) else (t,)) if isinstance(p, n.Rel)
    )


def _facts(page: Page) -> list[Fact]:
    """A rule is about every x, not the one that was observed."""
    x = page.scope.point
    return [f for f in page.facts if not (isinstance(f, Define) and f.head == x)]


def _usual_assumptions(page: Page, old: Term, new: Term) -> list[Fact]:
    """What a rule takes for granted: that x can occur, and that an error costs more than none."""
    parts = list(dict.fromkeys(subterms(unfold(n.Logic("and", (old, new)), page.facts))))
    found: list[Fact] = []
    for part in parts:
        if isinstance(part, n.Cases) and part.otherwise == n.ZERO and len(part.branches) == 1:
            support = part.branches[0][1]
            found += [
                Holds(r)
                for r in (support.parts if isinstance(support, n.Logic) else (support,))
                if isinstance(r, n.Rel)
            ]
    spoken = {v for f in page.facts if isinstance(f, Holds) for v in variables(f.relation)}
    for part in parts:
        if isinstance(part, n.Add) and len(part.terms) == 2 and isinstance(part.terms[1], n.Neg):
            pair = [
                t
                for t in (part.terms[0], part.terms[1].arg)
                if isinstance(t, n.Sym) and t.name in LOSSES and len(t.indices) == 2
            ]
            pair.sort(key=lambda t: t.indices[0] == t.indices[1])
            if len(pair) == 2 and len(set(pair[0].indices)) == 2 and len(set(pair[1].indices)) == 1:
                found += [Holds(n.Rel(pair[0], ">", pair[1]))] if spoken.isdisjoint(pair) else []
    return list(dict.fromkeys(found))


def follows(page: Page, premise: Premise, new: Term) -> Outcome:
    olds = [premise.condition, *premise.earlier]
    if _is_equation(new):
        olds = [_boundary(t) for t in olds]
    carried = page.knowledge.carried
    pairs = [*((t, new) for t in olds), (carried(olds[0]), carried(new))]
    outcome = judge(pairs, [Relation.EQUIVALENT], _facts(page))
    usual = [] if outcome.accepted else _usual_assumptions(page, olds[0], new)
    if usual:
        outcome = judge(pairs, [Relation.EQUIVALENT], [*_facts(page), *usual])
        if outcome.accepted:
            page.assume((f for f in usual if not is_about_data(page, f.relation)), None, "inferred")  # type: ignore[union-attr]
    return outcome


def step(
    page: Page, premise: Premise, new: Term, span: Span, joined: bool, vague: bool
) -> Premise | None:
    """Judge a line against the one before. None if it is no step, but a fresh start."""
    at, old = page.at, premise.condition
    if _is_equation(old) and not _is_equation(new) and not joined:
        return None
    decides = page.class_named(at) if not joined else None
    ours, theirs = unknowns(page, old), unknowns(page, new)
    if not joined and not ours & theirs and (ours or theirs) and not is_about_data(page, new):
        return None
    outcome = follows(page, premise, new)
    lead = page.between(premise.at, at)
    if not outcome.accepted and not joined:
        other_side = decides and decides != premise.decides or phrases.OTHERWISE.search(lead)
        if other_side and isinstance(old, n.Rel) and isinstance(new, n.Rel):
            return None
        supposed = (
            phrases.NEW_EXAMPLE.search(lead.replace(" if", " "))
            and page.supposed_at < page.section.lines[premise.at].start
        )
        in_passing = not page.section.lines[premise.at].display and not ours >= theirs
        if supposed or in_passing or len(lead) > 300 or not ours & theirs and ours and theirs:
            return None
    found = page.finding(outcome, old, new, span)
    reason = VAGUE if outcome.refuted and vague else doubt(page, outcome.verdict, old, new)
    found = findings.undecided(found, *reason) if reason else found
    page.add(found)
    keeps = outcome.accepted and not outcome.rounded and not outcome.carried
    earlier = premise.earlier if keeps else [*premise.earlier, old][-3:]
    return Premise(new, at, earlier, decides or premise.decides)


def as_solution(page: Page, premise: Premise, name: Term, value: Term) -> Claim | None:
    """x_0 = ... after an equation in x says that this value solves it."""
    x, old = page.scope.point, _boundary(premise.condition)
    if (
        not isinstance(name, n.Sym)
        or name == x
        or name.args
        or x.shape != n.SCALAR
        or not isinstance(old, n.Rel)
    ):
        return None
    if (
        stem(name.name) != x.name
        or x not in variables(unfold(old, _facts(page)))
        or x in variables(value)
    ):
        return None
    return Claim(n.Rel(x, "=", value), Relation.IMPLIES, old)
