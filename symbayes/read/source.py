"""Texts, and places in them."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class Source:
    """One file, or one cell of a notebook (counted from 1). Lines end in a bare line feed."""

    def __init__(self, name: str, text: str, cell: int | None = None) -> None:
        self.name = name
        self.text = text
        self.cell = cell

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        """The text of a line, without its ending."""
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def __repr__(self) -> str:
        return self.name if self.cell is None else f"{self.name}:cell {self.cell}"


class Span(NamedTuple):
    """The characters `start:end` of a source. What a macro expands to lies at its call.

    `str(span)` is `file:line:column`, or `file:cell 3:line:column`.
    """

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """The writer's own text."""
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.locate(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.locate(self.start)[1]

    @property
    def end_line(self) -> int:
        """The line of the last character."""
        return self.source.locate(max(self.start, self.end - 1))[0]

    @property
    def end_column(self) -> int:
        """The column of the last character."""
        return self.source.locate(max(self.start, self.end - 1))[1]

    def to(self, other: "Span") -> "Span":
        """The least span that covers both."""
        return Span(self.source, min(self.start, other.start), max(self.end, other.end))

    def __str__(self) -> str:
        return f"{self.source}:{self.line}:{self.column}"


NOWHERE = Span(Source("", ""), 0, 0)
