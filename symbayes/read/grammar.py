"""The parser of `grammar.lark`, and the node that each of its rules builds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark
from lark.lexer import Lexer

from symbayes.read import syntax as s
from symbayes.read.source import Span
from symbayes.read.syntax import Node
from symbayes.read.tokens import Token

NEXT, END = "NEXT", "END"


def _cover(first: Node, last: Node) -> Span:
    return first.span.to(last.span)


def _matrix(columns: int, cells: list[Node], span: Span) -> Node:
    rows = (tuple(cells[first : first + columns]) for first in range(0, len(cells), columns))
    return s.Matrix(tuple(rows), span=span)


def _group(brackets: tuple[str, str], parts: list[Node], span: Span) -> Node:
    if isinstance(parts[0], s.Matrix) and brackets[0] in ("(", "["):
        return replace(parts[0], span=span)
    return s.Group(brackets[0], parts[0], brackets[1], span=span)


def _braces(brackets: tuple[str, str], parts: list[Node], span: Span) -> Node:
    if isinstance(parts[0], s.Run | s.Sum | s.Listing | s.Given):
        return _group(brackets, parts, span)
    return replace(parts[0], span=span)


def _cases(rows: list[tuple[str, bool]], parts: list[Node], span: Span) -> Node:
    nodes = iter(parts)
    cases = (s.Case(next(nodes), next(nodes) if has else None, words) for words, has in rows)
    return s.Cases(tuple(cases), span=span)


# Each takes the detail of a NEST token, the nodes of its parts, and its span.
_NESTS: dict[str, Callable[[Any, list[Node], Span], Node]] = {
    "group": _group,
    "braces": _braces,
    "matrix": _matrix,
    "cases": _cases,
    "bars": lambda double, parts, span: s.Bars(parts[0], double, span=span),
    "fraction": lambda _, parts, span: s.Fraction(*parts, span=span),
    "binomial": lambda _, parts, span: s.Binomial(*parts, span=span),
    "root": lambda _, parts, span: s.Root(*parts, span=span),
    "decorated": lambda mark, parts, span: s.Decorated(mark[0], parts[0], mark[1], span=span),
}


class _Rules:
    """The tokens of ATOM, OP and REL hold their nodes by now."""

    def first(self, items: list[Any]) -> list[Any]:
        return items

    def more(self, items: list[Any]) -> list[Any]:
        items[0].extend(items[1:])
        return items[0]

    def given(self, items: list[Any]) -> Node:
        left, right = items[0], items[-1]
        return left if len(items) == 1 else s.Given(left, right, span=_cover(left, right))

    def listing(self, children: list[list[Any]]) -> Node:
        (items,) = children
        if len(items) == 1:
            return items[0]
        separators = tuple(token.value for token in items[1::2])
        return s.Listing(tuple(items[::2]), separators, span=_cover(items[0], items[-1]))

    def chain(self, children: list[list[Any]]) -> Node:
        (items,) = children
        if len(items) == 1:
            return items[0]
        relations = tuple(token.value for token in items[1::2])
        return s.Chain(tuple(items[::2]), relations, span=_cover(items[0], items[-1]))

    def sum(self, children: list[list[Any]]) -> Node:
        (items,) = children
        if len(items) == 1:
            return items[0]
        if not isinstance(items[0], list):
            items.insert(0, [])
        terms = tuple(map(_term, items[::2], items[1::2]))
        return s.Sum(terms, span=_cover(terms[0], terms[-1]))

    def run(self, children: list[list[Any]]) -> Node:
        (items,) = children
        if len(items) == 1:
            return items[0]
        factors = tuple(item.value if isinstance(item, Token) else item for item in items)
        return s.Run(factors, span=_cover(factors[0], factors[-1]))

    def signed(self, items: list[Any]) -> Node:
        term = _term(items[:1], items[1])
        return s.Group("", s.Sum((term,), span=term.span), "", span=term.span)

    def atom(self, items: list[Token]) -> Node:
        return items[0].value

    def nest(self, items: list[Any]) -> Node:
        token, parts = items[0], items[1][::2]
        span = Span(parts[0].span.source, token.start, token.end)
        return _NESTS[token.value](token.detail, parts, span)

    def script(self, items: list[Any]) -> Node:
        base, token, body, _ = items
        span = _reach(base, token)
        if token.value == "^":
            if isinstance(base, s.Scripted) and base.sup is None:
                return s.Scripted(base.base, base.sub, body, base.primes, span=span)
            return s.Scripted(base, None, body, span=span)
        if isinstance(body, s.Function):
            body = s.Word(body.name, span=body.span)
        if isinstance(base, s.Scripted) and base.sub is None:
            return s.Scripted(base.base, body, base.sup, base.primes, span=span)
        return s.Scripted(base, body, span=span)

    def prime(self, items: list[Any]) -> Node:
        base, span = items[0], _reach(*items)
        if isinstance(base, s.Scripted):
            return replace(base, primes=base.primes + 1, span=span)
        return s.Scripted(base, primes=1, span=span)

    def factorial(self, items: list[Any]) -> Node:
        return s.Factorial(items[0], span=_reach(*items))


def _reach(node: Node, token: Token) -> Span:
    source, start, end = node.span
    return Span(source, min(start, token.start), max(end, token.end))


def _term(signs: list[Token], body: Node) -> s.Term:
    span = _reach(body, signs[0]) if signs else body.span
    return s.Term(tuple(sign.value for sign in signs), body, span=span)


class _Ready(Lexer):
    """Hands on tokens that are already made."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Any]:  # type: ignore[override]
        return iter(tokens)


@cache
def parser() -> Lark:
    grammar = Path(__file__).with_suffix(".lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Ready, transformer=_Rules(), start="given")
