"""The structural moves: steps that look at a whole line, which no pattern can do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from symbayes.derive.chain import Facts, Move, Proposal, StepError, merge
from symbayes.derive.tidy import Monomial, gather, tidy
from symbayes.terms import nodes as n
from symbayes.terms.facts import Classes, EqualPriors, Relation, Text
from symbayes.terms.nodes import Term
from symbayes.terms.symbols import i, prior, x
from symbayes.terms.walk import children, map_children, rational, substitute, variables

MAX_ROUNDS = 20


@dataclass(frozen=True)
class Structural:
    name: str
    function: Callable[[Term, Facts], Proposal | None]

    def propose(self, term: Term, facts: Facts) -> Proposal | None:
        proposal = self.function(term, facts)
        if proposal is None or proposal.term == term:
            return None
        return (
            replace(proposal, relation=Relation.EQUIVALENT) if isinstance(term, n.Rel) else proposal
        )


def structural(name: str) -> Callable[[Callable[[Term, Facts], Proposal | None]], Structural]:
    return lambda function: Structural(name, function)


def repeatedly(*moves: Move) -> Structural:
    """The moves in turn, again and again, until none applies."""

    def exhaust(term: Term, facts: Facts) -> Proposal | None:
        made: list[Proposal] = []
        for _ in range(MAX_ROUNDS):
            before = len(made)
            for move in moves:
                if proposal := move.propose(term, facts):
                    made.append(proposal)
                    term = proposal.term
            if len(made) == before:
                return merge(made) if made else None
        raise StepError(f"'{name}' still applies after {MAX_ROUNDS} rounds")

    name = "+".join(move.name for move in moves)
    return Structural(name, exhaust)


def on_the_right(move: Move) -> Structural:
    """The move, on the right side of a condition alone."""

    def confined(term: Term, facts: Facts) -> Proposal | None:
        assert isinstance(term, n.Rel)
        proposal = move.propose(term.right, facts)
        return proposal and replace(proposal, term=replace(term, right=proposal.term))

    return Structural(move.name, confined)


def listed(terms: list[Term]) -> Text:
    """The terms in a sentence: a, b and c."""
    words = [part for t in terms[:-1] for part in (t, ", ")]
    return (*words[:-1], " and ", terms[-1]) if words else (terms[-1],)


def is_class_free(t: Term, facts: Facts) -> bool:
    if EqualPriors() in facts:
        t = substitute(t, {prior(i): n.ONE})
    return i not in variables(t)


def degree(t: Term) -> int:
    """The degree of a polynomial in the feature vector."""
    match t:
        case n.Mul(parts):
            return sum(map(degree, parts))
        case n.Pow(base, exponent):
            return degree(base) * int(rational(exponent) or 1)
    return 1 if t == x else max(map(degree, children(t)), default=0)


@structural("gather")
def gather_coefficients(term: Term, facts: Facts) -> Proposal:
    return Proposal(gather(term), ())


@structural("collect")
def collect_by_degree(term: Term, facts: Facts) -> Proposal:
    ordered = sorted(n.summands(term), key=degree, reverse=True)
    return Proposal(n.add(*ordered), ("Order the terms by their degree in ", x, "."))


@structural("drop-class-free")
def drop_class_free(term: Term, facts: Facts) -> Proposal | None:
    dropped = [part for part in n.summands(term) if is_class_free(part, facts)]
    if not dropped:
        return None
    kept = n.add(*(part for part in n.summands(term) if part not in dropped))
    which = "the term that is" if len(dropped) == 1 else "the terms that are"
    reason = (f"Drop {which} the same for every class.",)
    return Proposal(kept, reason, Relation.SAME_DECISION, tuple(dropped))


@structural("rescale")
def rescale(term: Term, facts: Facts) -> Proposal | None:
    """Clear a lone product of its class-free coefficient."""
    if isinstance(term, n.Add) or term == n.ZERO:
        return None
    product = Monomial(term)
    coefficient = product.split(i)
    if coefficient.number < 0:
        coefficient.number, product.number = -coefficient.number, -product.number
    factor = Monomial().include(coefficient.term(), -1).term()
    if factor == n.ONE:
        return None
    reason = ("Multiply by ", factor, ", which is positive and the same for every class.")
    return Proposal(product.term(), reason, Relation.SAME_DECISION)


@structural("write-out")
def write_out(term: Term, facts: Facts) -> Proposal | None:
    """Sums and minima over the classes, one class at a time."""
    labels = next((fact.labels for fact in facts if isinstance(fact, Classes)), None)
    if labels is None:
        return None

    def visit(t: Term) -> Term:
        t = map_children(t, visit)
        match t:
            case n.Sum(n.Index(_, None, None) as var, body, skip):
                return n.add(*(substitute(body, {var: one}) for one in labels if one != skip))
            case n.Extremum("min" | "max" as kind, var, body):
                return n.call(kind, *(substitute(body, {var: one}) for one in labels))
        return t

    return Proposal(tidy(visit(term)), ("Write out each class.",))
