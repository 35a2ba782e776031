"""Going through a section's statements, and telling what each one is."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from symbayes.read import syntax as y
from symbayes.read.meaning import conventions as c
from symbayes.read.meaning import phrases
from symbayes.read.meaning.background import Finding
from symbayes.read.meaning.declarations import (
    DECLARING,
    EQUALS,
    comparison_facts,
    equation_facts,
    is_name,
    parameters,
    solved_for_name,
    statement_facts,
)
from symbayes.read.meaning.expressions import (
    COMPARISONS,
    TWO_WAY,
    Reader,
    comparison,
    first_decision,
)
from symbayes.read.meaning.reading import Side
from symbayes.read.meaning.scope import Misread
from symbayes.read.meaning.trees import bare, bracket, is_dots, items, letter, walk
from symbayes.read.source import Span
from symbayes.terms import nodes as n
from symbayes.terms import symbols as s
from symbayes.terms.facts import Claim, Define, Holds, Relation
from symbayes.terms.nodes import Term
from symbayes.terms.unfold import CircularDefinition
from symbayes.terms.walk import is_closed, map_children, rational, subterms, variables
from symbayes.verify import chains, conditions, findings
from symbayes.verify.chains import Chain
from symbayes.verify.conditions import Premise, as_claim, is_about_data
from symbayes.verify.doubts import unknowns
from symbayes.verify.judging import is_proved
from symbayes.verify.knowledge import Entry
from symbayes.verify.page import Page

LINKS = (*EQUALS, r"\approx", r"\propto")
LOOK_AHEAD = 10  # Statements among which a "where" may define a letter.


class Walker:
    def __init__(
        self, page: Page, background: list[Finding], on_step: Callable[[Span], None]
    ) -> None:
        self.page, self.on_step = page, on_step
        self.waiting = sorted(background, key=lambda found: found.offset)
        self.chain: Chain | None = None
        self.chain_at = -1
        self.displayed: Chain | None = None  # The last chain in a display, which a display goes on.
        self.premise: Premise | None = None
        self.upper = first_decision(line.statement for line in page.section.lines)
        self.averaged = any(
            isinstance(p, n.Expect | n.Covariance)
            for row in page.sides
            for side in row
            if isinstance(side, Side)
            for p in subterms(side.term)
        )

    def run(self) -> None:
        page = self.page
        for at, line in enumerate(page.section.lines):
            if at in page.absorbed:
                continue
            page.at = at
            self.on_step(line.statement.span)
            self._learn(self._explained_until(at))
            if line.statement.relations:
                try:
                    self._statement(at)
                except (CircularDefinition, RecursionError):
                    step = findings.unreadable(line.statement.span, "")
                    page.add(findings.undecided(step, "a symbol here is defined by itself"))
            elif self._starts_chain(at):
                term = page.terms(at)[0]
                self.chain, self.chain_at = Chain(term or n.ONE, term), at
        self._learn(len(page.section.text))

    # Facts from the prose, and from the lines after a formula.

    def _explained_until(self, at: int) -> int:
        """Where the words that bear on a formula end: they may follow it, after "since"."""
        text, end = self.page.section.text, self.page.line.end
        rest = text[end : end + 300].lstrip("¶ ,(")
        if not phrases.EXPLAINS.match(rest):
            return end
        stop = phrases.SENTENCE_END.search(rest)
        return text.index(rest, end) + (stop.start() if stop else len(rest))

    def _learn(self, offset: int) -> None:
        page, section = self.page, self.page.section
        while self.waiting and self.waiting[0].offset <= offset:
            found = self.waiting.pop(0)
            place = section.place_of(found.offset) if found.offset >= 0 else None
            in_title = 0 <= found.offset < len(section.title)
            page.knowledge.add(Entry(found.fact, found.origin, place, page.number, in_title))
            if found.origin == "stated" and found.offset >= 0:
                page.supposed_at = found.offset

    def _look_ahead(self, at: int) -> None:
        """Take in first the definitions and reasons that come just after a formula."""
        page, lines = self.page, self.page.section.lines
        used = [t for t in page.terms(at) if t is not None]
        used = used[1:] if used and isinstance(used[0], n.Sym) and len(used) > 1 else used
        wanted = self._undefined(used)
        explained, outer = self._explained_until(at), at
        for count, later in enumerate(page.later(at)):
            head = page.terms(later)[0]
            name = solved_for_name(head, n.ONE)[0] if head is not None else None
            reason = lines[later].statement.aside or lines[later].start < explained
            if count >= LOOK_AHEAD or not (reason or wanted):
                break
            needed = isinstance(name, n.Sym) and (name.name, len(name.indices)) in wanted
            supposed = (
                reason
                and name is not None
                and (c.is_model_parameter(name) or not is_about_data(page, name))
            )
            words = page.section.text[lines[at].end : lines[later].start]
            needed &= not lines[later].statement.connective and bool(
                any(cue.search(words) for cue in (phrases.EXPLAINS, phrases.DEFINES))
                or c.stem(getattr(name, "name", "")) in c.WEIGHTS
                and c.stem(getattr(name, "name", "")) not in "abck"
            )
            if (
                needed
                and page.relations(later)[0] in EQUALS
                or supposed
                and len(page.sides[later]) == 2
            ):
                wanted |= self._undefined([t for t in page.terms(later)[1:2] if t is not None])
                page.absorbed.add(later)
                saved = self.chain, self.chain_at, self.premise
                self.premise, page.at = None, later
                self._statement(later, look=False)
                (self.chain, self.chain_at, self.premise), page.at = saved, outer
                wanted -= {(getattr(name, "name", ""), len(getattr(name, "indices", ())))}

    def _undefined(self, terms: list[Term]) -> set[tuple[str, int]]:
        page = self.page
        letters = {v for t in terms for v in variables(t) if isinstance(v, n.Sym)} - page.seen
        return {
            (v.name, len(v.indices))
            for v in letters
            if v != page.scope.point
            and not page.knowledge.definition(v)
            and (not c.is_model_parameter(v) or v.name.endswith(("*", "'", "}")))
        }

    def _starts_chain(self, at: int) -> bool:
        """A lone expression, with `= ...` straight after it."""
        lines = self.page.section.lines
        if at + 1 == len(lines) or lines[at + 1].statement.operands[0] is not None:
            return False
        return lines[at].display or not any(map(str.isalpha, self.page.between(at, at + 1)))

    # Kinds of statement.

    def _statement(self, at: int, look: bool = True) -> None:
        page = self.page
        line, signs = page.line, page.relations(at)
        if line.assumed or self._is_declaration(at):
            self._declare(at)
            return
        if look:
            self._look_ahead(at)
        sides = page.sides[at]
        for side in sides:
            for name, value in side.named if isinstance(side, Side) else ():
                if (
                    isinstance(side, Side)
                    and not page.knowledge.definition(name)
                    and name not in page.seen
                ):
                    page.assume(equation_facts(name, value, page.scope), side.span)
        for sign in line.statement.relations:
            if sign.text not in (*LINKS, *COMPARISONS, *TWO_WAY, r"\sim"):
                page.add(findings.unreadable(sign.span, f"the relation {sign.text} is not checked"))
                return
        if line.statement.aside:
            saved = self.chain, self.chain_at, self.premise
            self.premise = None
            self._related(at, signs)
            self.chain, self.chain_at, self.premise = saved
        else:
            self._related(at, signs)
        page.seen.update(v for t in page.terms(at) if t is not None for v in variables(t))

    def _related(self, at: int, signs: list[str]) -> None:
        page, sides = self.page, self.page.sides[at]
        if not self._piecewise(at) and not self._condition(at, signs):
            self._chain(at, signs)
        for side in sides:
            if isinstance(side, Misread):
                page.add(findings.unreadable(side.place, side.cause))

    def _is_declaration(self, at: int) -> bool:
        page = self.page
        statement, signs = page.line.statement, page.relations(at)
        first, last = statement.operands[0], statement.operands[-1]
        if (
            first is None
            or last is None
            or isinstance(first, y.Unreadable)
            or isinstance(last, y.Unreadable)
        ):
            return False
        if signs[0] in DECLARING and not (
            signs[0] == r"\sim" and is_closed(page.terms(at)[1] or n.Sym("?"))
        ):
            return True
        if signs[0] in (r"\subset", r"\subseteq", r"\perp", r"\mapsto", r"\notin", r"\gets"):
            return True
        if any(isinstance(bare(o), y.Listing | y.Given) for o in (first, last)):
            return True
        group = bracket(last) if len(y.factors(last)) == 1 else None
        if (
            group is not None
            and isinstance(bare(group.body), y.Listing | y.Given)
            and letter(first)
        ):
            return group.open == r"\{" or any(map(is_dots, items(group.body)))
        named = letter(first)
        if (
            named is not None
            and named.name == page.scope.feature
            and named.is_bare
            and len(signs) == 1
        ):
            if any(isinstance(p, n.Entry) for p in subterms(page.terms(at)[1] or n.ONE)):
                return True
        if named is not None and named.is_bare and named.base.text in ("y", "Y", "G", r"\omega"):
            if page.scope.has_classes and named.name != page.scope.feature and len(signs) == 1:
                if (
                    isinstance(bare(last), y.Name | y.Number | y.Word | y.Scripted | y.Sum)
                    and len(list(walk(last))) < 5
                ):
                    return True
        indices = page.scope.class_letters | page.scope.ranges.keys() | {"i", "j"}
        return bool(
            named
            and named.is_bare
            and named.name in indices
            and len(signs) == 1
            and page.scope.has_classes | bool(page.scope.ranges)
        )

    def _declare(self, at: int) -> None:
        page = self.page
        statement, origin = page.line.statement, page.line.assumed or "stated"
        facts = []
        try:
            facts = list(
                statement_facts(statement, page.scope, self.averaged, page.class_named(at))
            )
        except Misread as fault:
            if page.line.assumed:
                page.add(findings.unreadable(fault.place, fault.cause))
                return
        if not page.line.assumed:  # `i = j` in passing, or in a case of a definition, is no fact.
            about_index = [
                f for f in facts if isinstance(f, Holds) and isinstance(f.relation.left, n.Index)
            ]
            kept = page.says(phrases.SUPPOSES, at) or "For" in page.sentence(at)
            facts = [
                f
                for f in facts
                if not (
                    isinstance(f, Define)
                    and isinstance(f.head, n.Sym)
                    and c.stem(f.head.name) in ("y", "Y", "G", r"\omega", page.scope.feature)
                    and not f.head.indices
                )
            ]
            facts = [f for f in facts if f not in about_index or kept and f.relation.op != "="]  # type: ignore[union-attr]
        page.assume(facts, statement.span, origin)  # type: ignore[arg-type]
        if facts and origin != "option":
            page.add(findings.given(statement.span, "an assumption"))
            page.supposed_at = page.line.start

    def _piecewise(self, at: int) -> bool:
        """`f(x) = ... for 0 < x < 1`, or `λ_ij = 0 if i = j`: one branch of a definition."""
        page, lines = self.page, self.page.section.lines
        head, *rest = page.terms(at)
        if page.relations(at) != ["="] or not isinstance(head, n.Sym | n.Prob) or rest[0] is None:
            return False
        body, span = rest[0], lines[at].statement.span
        letters = {getattr(p, "name", "") for p in parameters(head, page.scope.point)}
        tail = page.section.text[lines[at].end :][:30]
        condition = self._branch_condition(at, letters)
        entry = page.knowledge.definition(head)
        old = (
            entry.fact.body
            if entry and isinstance(entry.fact, Define) and entry.origin == "stated"
            else None
        )
        otherwise = bool(phrases.OTHERWISE.match(tail.lstrip(" ,"))) and isinstance(old, n.Cases)
        if condition is None and not otherwise:
            return False
        is_density = isinstance(head, n.Prob)
        if (
            not is_density
            and not head.indices[1:]
            and is_about_data(page, condition or n.ONE)
            and rational(body) is not None
        ):  # type: ignore[union-attr]
            return False
        if old is not None and not isinstance(old, n.Cases):
            return False
        branches = (
            old.branches
            if isinstance(old, n.Cases)
            and entry
            and entry.fact.head.name == getattr(head, "name", "")
            else ()
        )  # type: ignore[union-attr]
        if is_density and isinstance(old, n.Cases):
            if any(known == condition for _, known in old.branches):
                return False
            branches = old.branches
        if condition is None:
            cases = n.Cases(branches, body)
        else:
            cases = n.Cases((*branches, (body, condition)), n.ZERO if is_density else None)
        if not is_density and cases.otherwise is None:  # Elsewhere it is unknown, not undefined.
            assert isinstance(head, n.Sym)
            cases = replace(cases, otherwise=replace(head, name=head.name + "'"))
        if entry is not None:
            page.knowledge.entries.pop(entry.fact)
        page.assume(equation_facts(head, cases, page.scope), span)
        page.add(findings.given(span, "a definition by cases", head, body))
        return True

    def _branch_condition(self, at: int, letters: set[str]) -> Term | None:
        page, lines = self.page, self.page.section.lines
        if at + 1 == len(lines) or not letters:
            return None
        gap, after = page.between(at, at + 1), lines[at + 1].statement
        if (
            not phrases.BRANCH.match(gap)
            or "¶" in gap
            or "." in gap
            or after.connective
            or None in after.operands
        ):
            return None
        if not gap.strip(" ,") and after.separator in ("start", "row") and not after.aside:
            return None
        reader, first = Reader(page.scope), bare(after.operands[0])  # type: ignore[arg-type]
        with suppress(Misread):
            if not after.relations and isinstance(first, y.Group) and len(items(first.body)) == 2:
                node = y.Chain((y.Name(page.scope.feature), first), (y.Relation(r"\in"),))
            else:
                node = y.Chain(after.operands, after.relations)  # type: ignore[arg-type]
            subjects = {f.name for o in node.operands if (f := letter(o)) and f.is_bare}
            if (
                node.relations
                and subjects & letters
                and not any(isinstance(bare(o), y.Listing) for o in node.operands)
            ):
                if not (bracket(node.operands[-1]) or y.Group("", node, "")).open == r"\{":
                    condition = reader.condition(node)
                    page.absorbed.add(at + 1)
                    return condition
        return None

    # Chains.

    def _chain(self, at: int, signs: list[str], start: int = 0, stop: int | None = None) -> None:
        """The links between the sides from `start` to `stop`."""
        page, sides = self.page, self.page.sides[at]
        first = sides[start]
        stop = len(signs) if stop is None else stop
        terms = page.terms(at)[start : stop + 1]
        if stop - start > 1 and self._all_parameters(terms, signs[start:stop]):
            for term in terms[:-1]:
                assert term is not None and terms[-1] is not None
                chains.opening(page, Chain(term, term), "=", sides[stop])  # type: ignore[arg-type]
            return
        chain, opens = self.chain, False
        if first is None and page.line.display and self.displayed is not None:
            in_passing = not page.section.lines[self.chain_at].display and page.relations(
                self.chain_at
            )
            chain = self.displayed if in_passing else chain
        if isinstance(first, Side):
            repeated = (
                chain is not None
                and chain.head == first.term
                and not is_name(first.term)
                and chain.exact
            )
            if not repeated or isinstance(first.term, n.Expect | n.Covariance):
                chain, opens = Chain(first.term, first.term, vague=first.vague), True
        elif isinstance(first, Misread) or chain is None or self._starts_afresh(at, chain):
            chain = Chain(n.ONE, None, exact=False)
        assert chain is not None
        for place in range(start, stop):
            side, sign = sides[place + 1], signs[place]
            if not isinstance(side, Side):
                chain.last, chain.exact, opens = None, False, False
                continue
            sign = r"\approx" if sign == r"\sim" else sign
            if opens:
                chains.opening(
                    page, chain, sign if sign in (":=",) or sign not in EQUALS else "=", side
                )
            elif chain.last is None:
                chain = Chain(side.term, side.term, vague=side.vague)
            else:
                chains.link(page, chain, "=" if sign in EQUALS else sign, side)
            opens, chain.vague = False, side.vague
        self.chain, self.chain_at = chain, at
        if page.line.display and not page.line.statement.aside:
            self.displayed = chain

    def _all_parameters(self, terms: list[Term | None], signs: list[str]) -> bool:
        """P(ω_1) = P(ω_2) = 1/2."""
        if None in terms or any(sign != "=" for sign in signs):
            return False
        names = [solved_for_name(t, n.ONE)[0] for t in terms[:-1] if t is not None]
        if all(isinstance(t, n.Prob) and [e.variable for e in t.given] == [s.CLASS] for t in names):
            return is_closed(terms[-1] or names[0])
        if all(
            isinstance(t, n.Prob) and not t.given and t.events[0].variable == s.CLASS for t in names
        ):
            return len(set(names)) > 1
        return (
            all(isinstance(t, n.Sym) and not t.args for t in names)
            and len({getattr(t, "name", "") for t in names}) == 1
        )

    def _starts_afresh(self, at: int, chain: Chain) -> bool:
        """A formula that opens with `=` after words, once the chain has come down to a number."""
        new = self.page.terms(at)[1]
        words = any(map(str.isalpha, self.page.between(self.chain_at, at)))
        return (
            words
            and chain.last is not None
            and is_closed(chain.last)
            and new is not None
            and not is_closed(new)
        )

    # Conditions.

    def _comparison(self, at: int, place: int) -> n.Comparison:
        relation = self.page.section.lines[at].statement.relations[place]
        return comparison(relation, self.upper) or "="

    def _condition(self, at: int, signs: list[str]) -> bool:
        """Handle the statement if it is a condition: an assumption, a premise or a step from one."""
        page, sides, terms = self.page, self.page.sides[at], self.page.terms(at)
        orders = [k for k, sign in enumerate(signs) if sign not in (*LINKS, r"\sim")]
        if sides[0] is None:
            if not orders or self.chain is None or self.chain.last is None or len(orders) > 1:
                return False
            terms[0] = self.chain.last
        letters = all(isinstance(t, n.Sym | n.Num | n.Prob) for t in terms)
        if (
            len(orders) == len(signs) > 1
            and None not in terms
            and (letters or len(signs) == 2 and not self._is_claimed(at))
        ):
            parts = tuple(n.Rel(terms[k], self._comparison(at, k), terms[k + 1]) for k in orders)  # type: ignore[arg-type]
            return self._stated(at, n.Logic("and", parts), page.line.statement.span)
        if len(orders) > 1:
            return False
        place = orders[0] if orders else self._equation_place(at, signs)
        left, right = (terms[place], terms[place + 1]) if place is not None else (None, None)
        if place is None or left is None or right is None:
            if orders and sides[0] is not None:
                self.premise = None
                return True
            return False
        condition: Term = n.Rel(left, self._comparison(at, place), right)
        side = sides[place + 1]
        assert isinstance(side, Side)
        if orders and self._is_bound(at, signs, condition):  # type: ignore[arg-type]
            return False
        if side.minus is not None:
            condition = n.Logic("or", (condition, replace(condition, right=side.minus)))  # type: ignore[type-var]
        condition = self._with_alternatives(at, condition)
        if place:
            self._chain(at, signs, 0, place)
        if place + 1 < len(signs):  # A threshold may be named or worked out on the way.
            self._chain(at, signs, place + 1)
        first = sides[place]
        span = first.span.to(side.span) if isinstance(first, Side) else side.span
        self.chain, self.chain_at = Chain(right, terms[-1], exact=False), at
        return self._stated(at, condition, span)

    def _is_claimed(self, at: int) -> bool:
        """Whether `a <= b <= c` is a chain of bounds, and no range for its middle term."""
        page, first, last = self.page, self.page.terms(at)[0], self.page.terms(at)[-1]
        ends = any(
            t is not None
            and (
                is_about_data(page, t)
                or any(isinstance(p, n.Binder | n.Expect) for p in subterms(t))
            )
            for t in (first, last)
        )
        return ends and not self._is_joined(at)

    def _with_alternatives(self, at: int, condition: Term) -> Term:
        page = self.page
        later = next(page.later(at), None)
        if later == at + 1 and phrases.EITHER.match(page.between(at, later)):
            left, right = page.terms(later)[:2]
            if left is not None and right is not None and len(page.relations(later)) == 1:
                page.absorbed.add(later)
                return n.Logic("or", (condition, n.Rel(left, self._comparison(later, 0), right)))
        return condition

    def _is_joined(self, at: int) -> bool:
        """Whether an arrow, or its place in a stack of rows, ties the line to the premise."""
        line, premise = self.page.section.lines[at], self.premise
        if premise is None or line.statement.aside:
            return False
        same_formula = self.page.section.lines[premise.at].formula == line.formula
        return bool(line.statement.connective) or same_formula and line.statement.separator == "row"

    def _is_followed(self, at: int) -> bool:
        page, lines = self.page, self.page.section.lines
        later = next((k for k in page.later(at) if not lines[k].statement.aside), None)
        if later is None or lines[later].statement.operands[0] is None:
            return False
        after = lines[later]
        stacked = after.formula == lines[at].formula and after.statement.separator == "row"
        return (
            bool(after.statement.connective)
            or stacked
            and not is_name(page.terms(later)[0] or n.ONE)
        )

    def _is_bound(self, at: int, signs: list[str], condition: n.Rel) -> bool:
        """Whether an inequality is claimed to hold, rather than asked about."""
        page = self.page
        if (
            self._is_joined(at)
            and page.sides[at][0] is not None
            or any(sign in TWO_WAY for sign in signs)
        ):
            return False
        simple = len(signs) == 1 and all(isinstance(t, n.Sym | n.Num) for t in page.terms(at))
        if simple and unknowns(page, condition.left - condition.right):
            return False
        if is_proved(as_claim(condition), page.facts):
            return not self._is_followed(at)
        if self._is_followed(at):
            return False
        cued = page.says(phrases.CONDITION, at) or page.says(phrases.SUPPOSES, at)
        if not unknowns(page, condition.left - condition.right):
            return not cued or is_closed(condition) or len(signs) > 1
        chained = len(signs) > 1 or page.sides[at][0] is None
        return (
            chained
            and not cued
            and self.premise is None
            and condition.right != n.ZERO
            or chained
            and not is_about_data(page, condition)
            and not cued
        )

    def _equation_place(self, at: int, signs: list[str]) -> int | None:
        """Which `=` of a line is a condition on its letters, if one is."""
        page, terms = self.page, self.page.terms(at)
        left, right = terms[:2]
        if left is None or right is None or signs[0] not in ("=", r"\approx"):
            return None
        if len(signs) > 1 and terms[-1] == n.ZERO and terms[-2] is not None:
            last = n.Rel(terms[-2], "=", n.ZERO)
            if is_about_data(page, last) and not is_proved(as_claim(last), page.facts):
                if (
                    self.premise is not None
                    or self._is_followed(at)
                    or page.says(phrases.CONDITION, at)
                ):
                    return len(signs) - 1
        if is_closed(left):
            return 0 if left == n.ZERO and not is_closed(right) else None
        name = solved_for_name(left, right)[0]
        if self.premise is not None and is_name(left):
            free = {p for p in subterms(self.premise.condition) if isinstance(p, n.Sym | n.Prob)}
            free |= unknowns(page, self.premise.condition)
            if name in free and (
                name == page.scope.point
                or self._is_joined(at)
                or page.line.display
                and not c.is_model_parameter(name)
                and not page.knowledge.definition(name)
            ):
                if (
                    name == page.scope.point
                    and not page.line.display
                    and not self._is_joined(at)
                    and page.says(phrases.NEW_EXAMPLE, at)
                ):
                    return None
                return 0
        equation = n.Rel(left, "=", right)
        if (
            isinstance(name, n.Sym)
            and not name.args
            and (c.is_model_parameter(name) or not page.knowledge.definition(name))
        ):
            return None
        if _is_symmetric(left, right) and is_about_data(page, equation):
            return 0
        if isinstance(left, n.Sym) and not page.knowledge.definition(left):
            return 0 if right == n.ZERO and self._is_followed(at) and left.args else None
        if isinstance(left, n.Prob | n.Expect | n.Covariance):
            cued = page.says(phrases.CONDITION, at) and not page.says(phrases.SUPPOSES, at)
            level = (
                rational(right) == 0.5
                and isinstance(left, n.Prob)
                and left.events[0].variable == s.CLASS
                and left.given
            )
            return 0 if level and len(signs) == 1 and (cued or self._is_followed(at)) else None
        if is_proved(as_claim(equation), page.facts):
            return None
        if isinstance(left, n.Sym):
            chooses = isinstance(page.knowledge.last_printed(left), n.Cases | n.Extremum)
            asked = (
                right == n.ZERO
                or chooses
                or self._is_followed(at)
                or page.says(phrases.BOUNDARY, at)
            )
            return (
                0
                if asked and is_closed(right) and len(signs) == 1 and unknowns(page, left)
                else None
            )
        if (
            not unknowns(page, left - right)
            or len(signs) > 1
            and self.premise is None
            and not self._is_followed(at)
        ):
            return None
        if self.chain is not None and self.chain.head == left and self.premise is None:
            return None
        if self.premise is not None and (self._is_joined(at) or len(signs) == 1):
            return 0
        if page.line.statement.connective and self.chain is not None:
            return None  # From an identity, only an identity follows.
        later = next(page.later(at), None)
        continued = later is not None and page.sides[later][0] is None
        cued = (
            page.says(phrases.CONDITION, at)
            or page.says(phrases.SUPPOSES, at)
            and not page.line.display
        )
        ours, theirs = unknowns(page, left), unknowns(page, right)
        lopsided = (
            rational(right) is not None
            and not page.unread_figures
            or isinstance(right, n.Identity)
            or not ours & theirs
            and bool(theirs)
        )
        if (
            any(isinstance(p, n.Binder | n.Expect) for p in subterms(left))
            and right != n.ZERO
            and not cued
        ):
            lopsided = lopsided and not any(isinstance(p, n.Prob) for p in subterms(left))
        if continued or is_closed(right) and rational(right) is None:
            return None
        if (
            any(isinstance(p, n.Prob) for p in subterms(left))
            and not any(isinstance(p, n.Prob) for p in subterms(right))
            and not is_closed(right)
        ):
            return None
        return (
            0
            if lopsided
            or self._is_followed(at)
            or self._next_is_equation(at)
            or cued
            and not _same_letters(ours, theirs)
            or page.says(phrases.BOUNDARY, at)
            else None
        )

    def _next_is_equation(self, at: int) -> bool:
        page = self.page
        later = next(
            (k for k in page.later(at) if page.section.lines[k].display == page.line.display), None
        )
        if later is None or page.relations(later) != ["="] or len(page.between(at, later)) > 150:
            return False
        left, right = page.terms(later)
        if (
            left is None
            or right is None
            or left == page.terms(at)[0]
            or is_name(left)
            and left != page.scope.point
        ):
            return False
        return not is_proved(Claim(left, Relation.EQUAL, right), page.facts)

    def _stated(self, at: int, condition: Term, span: Span) -> bool:
        page, line = self.page, self.page.line
        vague = any(isinstance(side, Side) and side.vague for side in page.sides[at])
        joined, about_data = self._is_joined(at), is_about_data(page, condition)
        assumption = not joined and not about_data and not self._is_followed(at)
        simple = all(isinstance(t, n.Sym | n.Num | n.Prob) for t in page.terms(at))
        assumption &= (
            not line.display or page.says(phrases.ASSUMES, at) or simple and self.premise is None
        )
        assumption &= not any(sign in TWO_WAY for sign in page.relations(at))
        if simple and not joined and not line.display and n.ZERO in page.terms(at):  # For x >= 0.
            assumption |= page.scope.point in page.terms(at) and bool(
                phrases.DOMAIN.search(page.lead(at))
            )
        if self.premise is not None and not assumption:
            after = conditions.step(page, self.premise, condition, span, joined, vague)
            if after is not None:
                self.premise = after
                return True
        supposed = (
            page.says(phrases.ASSUMES, at)
            and not self._is_followed(at)
            and not page.says(phrases.DECIDES, at)
        )
        if assumption or supposed and not line.display:
            for part in (
                condition.parts
                if isinstance(condition, n.Logic) and condition.op == "and"
                else (condition,)
            ):
                if isinstance(part, n.Rel):
                    page.assume(comparison_facts(part.left, part.op, part.right), span)
            page.supposed_at = line.start
            page.add(findings.given(span, "an assumption", None, condition))
            return True
        page.add(findings.given(span, "a premise", None, condition))
        self.premise = Premise(condition, at, [], page.class_named(at))
        return True


def _is_symmetric(left: Term, right: Term) -> bool:
    """Whether the two sides are one expression for two classes."""

    def blank(t: Term) -> Term:
        if isinstance(t, n.Sym):
            return replace(t, indices=())
        return (
            n.ZERO if isinstance(t, n.Event) and t.variable == s.CLASS else map_children(t, blank)
        )

    return left != right and blank(left) == blank(right)


def _same_letters(ours: set[Term], theirs: set[Term]) -> bool:
    return len(ours & theirs) * 2 > len(ours | theirs)
