"""One row of a formula, cut into clauses and prose."""

import re
from dataclasses import dataclass, field

from symbayes.read import tokens as t
from symbayes.read.source import Source, Span
from symbayes.read.syntax import Number, Separator, Symbol
from symbayes.read.tokens import Token
from symbayes.read.words import settle_words

_EQUATION_NUMBER = re.compile(
    r"[^()]*\([\s{]*([A-Z]?[-.\d]+[a-z']?|[a-z]|[ivx]+|\*+|\\star|\\ast)[\s}]*(\\right)?\)\}?"
)
_PUNCTUATION = (t.GAP, t.COLUMN, t.DOT)
_STARTS = (t.ATOM, t.NEST, t.BAR, t.BAD)


@dataclass(slots=True)
class Clause:
    """The tokens of a statement, or of as much of it as is on one row."""

    tokens: list[Token]
    separator: Separator
    arrow: Token | None = None
    aligned: bool = False  # It holds the first `&` of its row.
    quantifier: bool = False
    aside: bool = False
    indented: bool = False
    related: bool = False
    trailing: str = ""
    conditions: list[list[Token]] = field(default_factory=list)


def clauses(row: list[Token], source: Source) -> list[Clause | Token]:
    """The clauses of a row in order, with the TEXT and ARROW tokens that lie between them."""
    out: list[Clause | Token] = []
    stretch: list[Token] = []
    separator: Separator = "row"
    tokens = _decimal_commas(settle_words(_without_margin(row, source)), source)
    anchor = next((token for token in tokens if token.type == t.COLUMN), None)
    for token in [*tokens, None]:
        if token and token.type not in (t.TEXT, t.ARROW, t.FORALL):
            stretch.append(token)
            continue
        out += _cut(stretch, separator, anchor)
        stretch = [token] if token and token.type == t.FORALL else []
        if token and token.type != t.FORALL:
            out.append(token)
            separator = "words" if token.type == t.TEXT else "connective"
    return out


def _is_punctuation(token: Token) -> bool:
    return token.type in _PUNCTUATION or (token.type == t.SEP and token.value in ",;:")


def _trim(tokens: list[Token]) -> list[Token]:
    last = len(tokens)
    while last and _is_punctuation(tokens[last - 1]):
        last -= 1
    return tokens[:last]


def _without_margin(row: list[Token], source: Source) -> list[Token]:
    r"""Drop an equation number or a `\quad | \cdot 2`, and open up a remark in brackets."""
    row = _trim(row)
    if len(row) > 2 and t.is_group(last := row[-1], "(", "["):
        lead = len(row) - 1
        while lead and (row[lead - 1].value == Symbol("\\dots") or row[lead - 1].type in t.LAYOUT):
            lead -= 1
        before, (body,) = t.at(row, lead - 1), last.parts
        apart = lead < len(row) - 1 or (before is not None and _is_punctuation(before))
        if apart and before and (t.ends_operand(before) or _is_punctuation(before)):
            if _EQUATION_NUMBER.fullmatch(source.text[last.start : last.end]):
                row = _trim(row[:lead])
            elif t.has(body, t.REL, t.TEXT, t.ARROW, t.FORALL):
                row = [*row[:lead], Token(t.TEXT, " , ", last.start, last.start), *body]
    bars = [index for index, token in enumerate(row) if token.type == t.BAR]
    if bars and bars[-1] and not t.has(row[bars[-1] :], t.REL) and t.has(row[: bars[-1]], t.REL):
        index, after = bars[-1], t.type_at(row, bars[-1] + 1)
        spaced = row[index - 1].type in t.LAYOUT or after in (t.OP, t.SEP)
        if sum(row[i].value == "|" for i in bars) % 2 and spaced and after not in ("", t.SCRIPT):
            return _trim(row[:index])
    return row


def _decimal_commas(row: list[Token], source: Source) -> list[Token]:
    """`0,95` is a number; `0,1` and `1,2,3` are lists."""
    out: list[Token] = []
    for index, token in enumerate(row):
        out.append(token)
        if (
            index < 2
            or len(out) < 3
            or out[-2].type != t.SEP
            or not isinstance(token.value, Number)
        ):
            continue
        whole, text = out[-3], source.text[out[-3].start : token.end].rstrip("\\%")
        listed = t.SEP in (t.type_at(out, len(out) - 4), t.type_at(row, index + 1))
        operand = t.OP in (t.type_at(out, len(out) - 4), t.type_at(row, index + 1))
        if whole.type == t.ATOM and re.fullmatch(r"\d+,\d+", text) and not listed:
            if re.fullmatch(r"[1-9]\d{0,2},000", text):
                meant = text.replace(",", "")
            elif operand or re.fullmatch(r"0,(?!1$)\d+|\d+,(\d\d|\d{4,})", text):
                meant = text.replace(",", ".")
            else:
                continue
            number = Number(meant, token.value.percent, span=Span(source, whole.start, token.end))
            note = f"{text} was read as the number {meant}"
            out[-3:] = [Token(t.ATOM, number, whole.start, token.end, note=note)]
    return out


def _cut(stretch: list[Token], separator: Separator, anchor: Token | None) -> list[Clause]:
    """Punctuation and gaps part two clauses only where each side can stand alone."""
    quantifier = t.type_at(stretch, 0) == t.FORALL
    chunks: list[tuple[list[Token], list[Token]]] = []  # Each with the marks before it.
    for token in stretch[quantifier:]:
        if not chunks or (_is_punctuation(token) and chunks[-1][1]):
            chunks.append(([], []))
        chunks[-1][not _is_punctuation(token)].append(token)
    related = [t.has(body, t.REL) for _, body in chunks]
    last_related = max(
        (index for index, is_related in enumerate(related) if is_related), default=-1
    )
    out: list[Clause] = []
    for index, (marks, body) in enumerate(chunks):
        if not body:
            continue
        if not out:
            out.append(
                Clause([], separator, quantifier=quantifier, indented=t.has(marks, *t.LAYOUT))
            )
        elif parted := _parts(out[-1], marks, body, related[index], index < last_related):
            out.append(Clause([], parted))
        elif body[0].type != t.REL:
            out[-1].tokens += [mark for mark in marks if mark.type not in t.LAYOUT]
        out[-1].tokens += body
        out[-1].related |= related[index]
        out[-1].aligned |= any(mark is anchor for mark in marks)
    return out


def _parts(
    clause: Clause, marks: list[Token], body: list[Token], related: bool, more: bool
) -> Separator | None:
    """How the marks part `body` from the clause so far, if they do. `more`: a relation is to come."""
    last, first = clause.tokens[-1], body[0]
    stop = next((mark.value for mark in marks if mark.type not in t.LAYOUT), "")
    gap, column = t.has(marks, *t.LAYOUT), t.has(marks, t.COLUMN)
    negative = first.type == t.SIGN and (
        bool(stop)
        or (
            related
            and clause.related
            and first.value == "-"
            and not column
            and last.type == t.ATOM
            and isinstance(last.value, Number)
        )
    )
    if not t.ends_operand(last) or (first.type not in _STARTS and not negative):
        return None
    complete = clause.related or clause.tokens[0].type in (t.SIGN, t.OP)
    if not stop:
        if (complete or clause.quantifier) and (related or column):
            return "column" if column else "gap"
        return None
    listed = (
        Symbol("\\dots") in (first.value, last.value)
        or (isinstance(first.value, Number) or negative)
        and not related
    )
    if stop == ".":
        return "comma" if gap or (complete and related and first.start > marks[-1].end) else None
    if stop == ":":
        return "comma" if related or not complete else None
    if related:
        return "comma" if complete or gap or clause.quantifier else None
    return "comma" if not listed and (gap or (complete and more)) else None
