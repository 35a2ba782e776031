"""One section under check: its lines, the prose around each, and the steps found so far."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from re import Pattern

from symbayes.read.meaning import phrases
from symbayes.read.meaning.background import Origin
from symbayes.read.meaning.conventions import CLASS_NAMES, CLASS_VARIABLES
from symbayes.read.meaning.expressions import Reader
from symbayes.read.meaning.letters import label
from symbayes.read.meaning.outline import Line, Section
from symbayes.read.meaning.reading import Reading, Side
from symbayes.read.meaning.scope import Misread, Scope
from symbayes.read.meaning.trees import letter
from symbayes.read.source import Span
from symbayes.terms.facts import Fact
from symbayes.terms.nodes import Term
from symbayes.verify import findings
from symbayes.verify.judging import Outcome
from symbayes.verify.knowledge import Entry, Knowledge
from symbayes.verify.report import StepReport

LONGEST_LEAD = 400  # Characters of prose that may bear on a formula.


@dataclass
class Page:
    section: Section
    number: int
    scope: Scope
    sides: list[list[Reading]]
    knowledge: Knowledge
    explain: bool = True
    unread_figures: bool = False  # Prose or a table before here holds numbers that we do not read.
    at: int = 0
    steps: list[tuple[int, StepReport]] = field(default_factory=list)  # With their text offsets.
    absorbed: set[int] = field(default_factory=set)  # Lines that another has taken in.
    seen: set[Term] = field(default_factory=set)  # The letters of the steps so far.
    supposed_at: int = -1  # The offset of the last new assumption.

    @property
    def line(self) -> Line:
        return self.section.lines[self.at]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.knowledge.facts

    def terms(self, at: int) -> list[Term | None]:
        return [side.term if isinstance(side, Side) else None for side in self.sides[at]]

    def relations(self, at: int) -> list[str]:
        return [relation.text for relation in self.section.lines[at].statement.relations]

    def later(self, at: int) -> Iterator[int]:
        """The lines after this one that state something."""
        lines = self.section.lines
        return (
            k
            for k in range(at + 1, len(lines))
            if lines[k].statement.relations and k not in self.absorbed
        )

    def between(self, first: int, second: int) -> str:
        lines = self.section.lines
        return self.section.text[lines[first].end if first >= 0 else 0 : lines[second].start][
            -LONGEST_LEAD:
        ]

    def lead(self, at: int) -> str:
        """The prose since the last formula that states something."""
        lines = self.section.lines
        before = next((k for k in range(at - 1, -1, -1) if lines[k].statement.relations), -1)
        return self.between(before, at)

    def sentence(self, at: int) -> str:
        """The sentence that leads up to a line, even across a paragraph's end."""
        start = self.section.lines[at].start
        text = self.section.text[max(0, start - LONGEST_LEAD) : start].rstrip("¶ ")
        return phrases.SENTENCE_END.split(text)[-1]

    def mentioned(self, at: int) -> list[int]:
        """The lines in the sentence that leads up to this one."""
        return [k for m in re.finditer(phrases.FORMULA, self.sentence(at)) if (k := int(m[1])) < at]

    def class_named(self, at: int) -> Term | None:
        """The last class that the sentence has named, as H_1 or `Y = 1`."""
        for k in reversed(self.mentioned(at)):
            statement = self.section.lines[k].statement
            named, last = letter(statement.operands[0]), statement.operands[-1]
            names = (
                CLASS_VARIABLES if statement.relations else CLASS_NAMES - {"A", "B", "S", "s", "w"}
            )
            if (
                named
                and last
                and named.name in names
                and bool(statement.relations) == named.is_bare
            ):
                if self.relations(k) in ([], ["="]) and named.name != self.scope.feature:
                    with suppress(Misread):
                        return label(Reader(self.scope), last)
        return None

    def says(self, pattern: Pattern[str], at: int) -> bool:
        return pattern.search(self.sentence(at)) is not None

    def add(self, step: StepReport) -> None:
        self.steps.append((self.line.start, step))

    def assume(self, facts: Iterable[Fact], span: Span | None, origin: Origin = "stated") -> None:
        for fact in facts:
            self.knowledge.add(Entry(fact, origin, span, self.number, self.line.in_title))

    def finding(self, outcome: Outcome, old: Term, new: Term, span: Span) -> StepReport:
        self.knowledge.record(getattr(outcome.verdict, "under", ()))
        return findings.report(outcome, old, new, span, self.facts, self.explain)
