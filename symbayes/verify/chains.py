"""Chains of equalities: which links define, which give data, and which are steps."""

from dataclasses import dataclass, field, replace

from symbayes.kernel.goals import COMPARISONS as OPERATORS
from symbayes.kernel.judge import check, shape_fault, simplify
from symbayes.kernel.rounding import is_literal
from symbayes.kernel.verdicts import Proved, Refuted
from symbayes.read.meaning import conventions as c
from symbayes.read.meaning import phrases
from symbayes.read.meaning.declarations import equation_facts, is_name, solved_for_name
from symbayes.read.meaning.expressions import COMPARISONS
from symbayes.read.meaning.reading import Side
from symbayes.terms import nodes as n
from symbayes.terms import symbols as s
from symbayes.terms.facts import Claim, Define, Holds, IndependentFeatures, Relation
from symbayes.terms.nodes import Term
from symbayes.terms.walk import is_closed, rational, substitute, subterms, variables
from symbayes.verify import findings
from symbayes.verify.doubts import (
    VAGUE,
    doubt,
    fresh_letters,
    is_density,
    leaves,
    puts_in_numbers,
    unknowns,
)
from symbayes.verify.judging import Outcome, has_decimals, judge, miscomputed, without_constant
from symbayes.verify.page import Page
from symbayes.verify.report import StepReport
from symbayes.verify.senses import as_choice, is_choice, is_score, senses, standard_risk

_RELATIONS = {op: relation for relation, op in OPERATORS.items()}


@dataclass
class Chain:
    head: Term
    last: Term | None  # None after a side that could not be read.
    earlier: list[Term] = field(default_factory=list)  # Lines that a step may go back to.
    exact: bool = True  # Whether `last` still has the head's value, or decision.
    vague: bool = False
    datum: bool = False  # The head's value is only what this chain says that it is.


def attempt(page: Page, chain: Chain, sign: str, old: Term, new: Term) -> Outcome:
    """Judge a link as written, then from the writer's own earlier results."""
    knowledge = page.knowledge
    if sign in COMPARISONS and sign != "=":
        relations, over, generic = [_RELATIONS[COMPARISONS[sign]]], None, {}
    else:
        relations, over, generic = senses(page, chain.head, sign, old, new)
    olds = [old, *chain.earlier]
    if is_choice(chain.head):
        new, *olds = map(as_choice, (new, *olds))
    if sign == r"\propto" and over is None and isinstance(old, n.Prob):
        olds = [n.Prob(old.events + old.given)]
    pairs = [(t, new) for t in olds]
    pairs += [(knowledge.carried(t), knowledge.carried(new)) for t in olds[:1]]
    pairs += [(t, substitute(new, knowledge.rounded)) for t in olds[:1] if knowledge.rounded]
    pairs = [(without_constant(a), without_constant(b)) for a, b in pairs]
    if generic:
        literal = judge(pairs, [Relation.EQUAL], page.facts, approximate=sign == r"\approx")
        if literal.accepted:
            return literal
        pairs = [(substitute(a, generic), substitute(b, generic)) for a, b in pairs]
        general = judge(pairs, relations, page.facts, over)
        return general if general.accepted or sign != "=" else literal
    outcome = judge(pairs, relations, page.facts, over, approximate=sign == r"\approx")
    claim = outcome.verdict.claim
    if outcome.accepted and claim.relation is Relation.SAME_DECISION and isinstance(over, n.Index):
        if sign == "=" and c.CONSTANT not in variables(old) | variables(new):
            changed = [miscomputed(a, b, over, page.facts) for a, b in dict.fromkeys(pairs)]
            if all(changed):
                unequal = check(replace(claim, relation=Relation.EQUAL, over=None), page.facts)
                return (
                    Outcome(unequal, miscomputed=changed[0])
                    if isinstance(unequal, Refuted)
                    else outcome
                )
    return outcome


def _step(
    page: Page, chain: Chain, sign: str, old: Term, side: Side, outcome: Outcome
) -> StepReport:
    """The finding, withdrawn where the fault may be ours."""
    new = side.term
    step = page.finding(outcome, old, new, side.span)
    if side.other is not None and not page.line.assumed:
        if attempt(page, chain, sign, old, side.other).accepted != outcome.accepted:
            return findings.undecided(
                step, "this may be read as ", new, " or as ", side.other, ", and only one is right"
            )
    reason = doubt(page, outcome.verdict, old, new)
    if outcome.refuted and (side.vague or chain.vague):
        reason = VAGUE
    if outcome.refuted and sign == r"\approx" and not is_closed(new) and not has_decimals(new):
        reason = reason if is_score(page, chain.head) else ("an approximation cannot be checked",)
    return findings.undecided(step, *reason) if reason else step


def link(page: Page, chain: Chain, sign: str, side: Side, outcome: Outcome | None = None) -> None:
    """A link after the first."""
    old, new = chain.last, side.term
    if old is None:
        chain.last, chain.exact = new, False
        return
    if sign not in COMPARISONS or sign == "=":
        if _names_it(page, old, new):
            define(page, new, old, side, "names the side before it")
            return
    outcome = outcome or attempt(page, chain, sign, old, new)
    if not outcome.accepted and _supplies_data(page, old, new):
        page.add(
            findings.given(side.span, "puts in numbers that are stated nowhere else", old, new)
        )
        chain.datum = True
        advance(page, chain, new, None)
        return
    page.add(_step(page, chain, sign, old, side, outcome))
    advance(page, chain, new, outcome)


def _supplies_data(page: Page, old: Term, new: Term) -> bool:
    if not puts_in_numbers(old, new) or page.unread_figures or not unknowns(page, old):
        return False
    written = leaves(old)
    plain = not any(isinstance(p, n.Binder) for p in subterms(old))
    return plain and bool(written) and all(unknowns(page, leaf) for leaf in written)


def _names_it(page: Page, old: Term, new: Term) -> bool:
    """`... = θ`, where θ has not been met."""
    if not isinstance(new, n.Sym) or new == c.CONSTANT or page.knowledge.definition(new):
        return False
    used = variables(old) | variables(simplify(old, page.facts)) | page.seen
    names = {getattr(v, "name", "") for v in used}
    return (
        new.name not in names
        and new.name != page.scope.feature
        and not (c.is_model_parameter(new) and c.stem(new.name) != r"\lambda")
    )


def advance(page: Page, chain: Chain, new: Term, outcome: Outcome | None) -> None:
    old, knowledge = chain.last, page.knowledge
    relation = outcome.verdict.claim.relation if outcome else Relation.EQUAL
    if old is not None and outcome is not None:
        if not outcome.accepted or outcome.rounded or outcome.carried:
            chain.earlier = [*chain.earlier, old][-3:]
        if outcome.rounded and outcome.accepted and isinstance(new, n.Num):
            knowledge.rounded[new] = simplify(old, page.facts)
    chain.exact &= relation in (Relation.EQUAL, Relation.SAME_DECISION, Relation.UP_TO_CONSTANT)
    if relation not in (Relation.EQUAL, Relation.SAME_DECISION, Relation.UP_TO_CONSTANT):
        chain.earlier = []
    chain.last = new
    head = chain.head
    if not chain.exact or head in subterms(new) or is_closed(head):
        return
    if isinstance(head, n.Sym | n.Prob | n.Expect | n.Covariance):
        knowledge.latest.pop(head, None)
        knowledge.latest[head] = without_constant(new)
        if (
            is_closed(new)
            and (chain.datum or outcome and not outcome.accepted)
            and unknowns(page, head)
        ):
            if isinstance(head, n.Sym):
                page.assume([Define(head, new)], None)
            else:
                page.assume([Holds(n.Rel(head, "=", new))], None)
            chain.datum = False


def define(page: Page, head: Term, body: Term, side: Side, words: str = "a definition") -> None:
    facts = equation_facts(head, without_constant(body), page.scope)
    if (
        isinstance(head, n.Prob)
        and _factorises(head, body)
        and head.events[0].variable == page.scope.feature
    ):
        facts = [IndependentFeatures()]
    for fact in facts:
        if isinstance(fact, Define) and shape_fault(fact.head, fact.body, page.facts):
            verdict = check(Claim(body, Relation.EQUAL, body), page.facts)
            step = page.finding(Outcome(verdict), head, body, side.span)
            reason = doubt(page, verdict, body, body)
            if reason or not isinstance(verdict, Refuted):
                step = findings.undecided(
                    step, *reason or (head, " is used with another shape elsewhere")
                )
            page.add(step)
            return
    page.assume(facts, side.span)
    page.add(findings.given(side.span, words, head, body))
    if c.is_model_parameter(solved_for_name(head, body)[0]):
        page.supposed_at = page.line.start


def opening(page: Page, chain: Chain, sign: str, side: Side) -> None:
    """The first link of a chain, whose left side may be a name."""
    head, new, knowledge = chain.head, side.term, page.knowledge
    if sign == r"\propto" and isinstance(head, n.Sym) and not knowledge.definition(head):
        sign = "="
    if sign in COMPARISONS and sign != "=" or sign == r"\propto" and not isinstance(head, n.Sym):
        link(page, chain, sign, side)
        return
    name = solved_for_name(head, new)[0]
    entry = knowledge.definition(name)
    if isinstance(name, n.Sym) and entry is None:
        _first_mention(page, chain, sign, side)
        return
    if head == new:
        page.add(findings.given(side.span, "a notation", head, new))
        return
    printed = knowledge.last_printed(head)
    if printed is not None:
        chain.last, chain.earlier = printed, [head]
    old = chain.last if chain.last is not None else head
    outcome = attempt(page, chain, sign, old, new)
    if isinstance(outcome.verdict, Proved) or not _is_new_fact(page, chain, side, sign, outcome):
        if entry is not None and isinstance(entry.fact, Define) and printed is None:
            if entry.origin == "stated" and entry.fact.body == new and entry.fact.head == head:
                page.add(findings.given(side.span, "repeats a definition", head, new))
                advance(page, chain, new, None)
                return
        link(page, chain, sign, side, outcome)
        return
    chain.earlier = []
    define(page, head, new, side, "a definition" if entry is None else "a new supposition")
    if _is_unchecked_sum(page, head, new):
        offset, step = page.steps.pop()
        page.steps.append(
            (
                offset,
                findings.undecided(step, "the data that give ", head, " could not all be read"),
            )
        )
    advance(page, chain, new, None)


def _is_unchecked_sum(page: Page, head: Term, new: Term) -> bool:
    """A posterior that is worked out from the document's data, which we lack, is no datum."""
    if (
        not isinstance(head, n.Prob)
        or not is_closed(new)
        or is_literal(new)
        or rational(new) is not None
    ):
        return False
    derived = (
        [e.variable for e in head.given] not in ([s.CLASS], [])
        or not head.given
        and is_density(head)
    )
    stated = any(isinstance(f, Define) and is_density(f.head) for f in page.facts)
    return derived and (stated or "|¶" in page.section.text[: page.line.start])


def _first_mention(page: Page, chain: Chain, sign: str, side: Side) -> None:
    head, new = chain.head, side.term
    meanings = standard_risk(page, head)
    # A letter that the facts already tie down, or that its own value depends on, is solved for.
    if (
        head in unknowns(page, new) - variables(new)
        or head in page.seen
        and head not in unknowns(page, head)
    ):
        outcome = attempt(page, chain, sign, head, new)
        if outcome.accepted or not page.says(phrases.NEW_EXAMPLE, page.at):
            link(page, chain, sign, side, outcome)
            return
    if meanings:
        outcome = attempt(page, chain, sign, meanings[0], new)
        settled = not any(
            isinstance(t, n.Sym) and t.name in c.LOSSES for t in unknowns(page, meanings[0])
        )
        if outcome.accepted or outcome.refuted and settled:
            step = _step(page, chain, sign, meanings[0], side, outcome)
            if outcome.refuted and any(
                attempt(page, chain, sign, m, new).accepted for m in meanings[1:]
            ):
                step = findings.undecided(
                    step, "this is right only if the loss has its indices the other way round"
                )
            page.assume(equation_facts(head, meanings[0], page.scope), side.span, "convention")
            page.add(step)
            advance(page, chain, new, outcome)
            return
    define(page, head, new, side)
    advance(page, chain, new, None)


def _is_new_fact(page: Page, chain: Chain, side: Side, sign: str, outcome: Outcome) -> bool:
    """Whether an opening link that does not follow states something, rather than claims it."""
    head, new, at = chain.head, side.term, page.at
    name = solved_for_name(head, new)[0]
    entry = page.knowledge.definition(name)
    if sign == ":=" or chain.vague or side.vague:
        return True
    if outcome.accepted:
        return False
    supposes = page.says(phrases.NEW_EXAMPLE, at) or page.line.in_title
    if entry is not None and entry.origin == "inferred" and isinstance(entry.fact, Define):
        ours, theirs = ({getattr(v, "name", "") for v in unknowns(page, t)} for t in (head, new))
        return not phrases.GAUSSIAN.search(page.section.text) or ours - {
            page.scope.dimension
        } != theirs - {page.scope.dimension}
    if entry is not None:
        inherited = entry.section != page.number and head not in page.knowledge.latest
        if (
            c.is_model_parameter(name)
            and name == head
            or name.__class__ is n.Sym
            and getattr(name, "name", "") == page.scope.feature
        ):
            reopened = phrases.NEW_EXAMPLE.search(
                page.section.text[: page.line.start][-600:]
            ) and is_closed(new)
            return bool(
                inherited
                or supposes
                or reopened
                or not is_closed(new)
                and not page.line.display
                and not isinstance(head, n.Prob)
            )
        if inherited and page.supposed_at < 0 and not phrases.OWN_CASE.search(page.section.title):
            return (
                is_closed(new) or bool(fresh_letters(page, head, new)) or is_closed(entry.fact.body)
            )  # type: ignore[union-attr]
        return supposes and page.supposed_at < page.line.start - len(page.lead(at)) - 200
    open_ = unknowns(page, head)
    if isinstance(head, n.Prob):
        if not any(map(is_density, leaves(new))) and not any(
            isinstance(p, n.Prob) and p.given for p in subterms(new)
        ):
            if open_ and (any(map(is_density, open_)) or is_closed(new) or not head.given):
                return True
            return bool(supposes and page.knowledge.last_printed(head) is not None)
        if (
            isinstance(new, n.Prob)
            and is_density(head) == is_density(new)
            and bool(head.given) == bool(new.given)
        ):
            return supposes and {e.variable for e in head.events} == {
                e.variable for e in new.events
            }
        return _factorises(head, new)
    if is_name(head):
        return False
    averages = isinstance(head, n.Expect | n.Covariance) and bool(open_)
    modelled = any(isinstance(t, n.Expect | n.Prob) for t in unknowns(page, new))
    return averages and not modelled


def _factorises(head: n.Prob, new: Term) -> bool:
    """p(x | ω) = ∏ p(x_i | ω), which is how independence is stated."""
    factors = (
        new.factors if isinstance(new, n.Mul) else (new.body,) if isinstance(new, n.Product) else ()
    )
    same = all(isinstance(f, n.Prob) and f.given == head.given for f in factors)
    return bool(factors) and same and bool(head.given)
