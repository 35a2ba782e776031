"""Pieces of LaTeX that pdflatex, Typst and Office all set well."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(r"\\[A-Za-z]+|[A-Za-z0-9]")
_TALL = re.compile(r"\\(?:frac|sum|prod|int|begin|binom|sqrt|left)(?![A-Za-z])")
# Pandoc eats the space after an escape that has no braces. It knows no \textbar or \textless, and
# TeX's text fonts have other glyphs in those places, so these three are borrowed from mathematics.
_ESCAPES = {char: f"\\{char}{{}}" for char in "&%#_${}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\(\vert\)",
    "<": r"\(<\)",
    ">": r"\(>\)",
}
_ESCAPE = re.compile("|".join(map(re.escape, (*_ESCAPES.values(), "{}"))))
_LIGATURE = re.compile(r"([-,'`])(?=\1)|[!?](?=`)")  # -- would become a dash.


def text(words: str) -> str:
    """Anyone's words, as text inside a formula."""
    spaced = "".join(char if char.isprintable() else " " for char in words)
    escaped = "".join(_ESCAPES.get(char, char) for char in spaced)
    return r"\text{" + _LIGATURE.sub(r"\g<0>{}", escaped) + "}"


def is_token(latex: str) -> bool:
    return _TOKEN.fullmatch(latex) is not None


def braced(latex: str) -> str:
    """As the argument of `_` or `^`."""
    return latex if is_token(latex) else f"{{{latex}}}"


def run(indices: Iterable[str]) -> str:
    """Indices side by side, as in ij, with commas if any of them is longer than a letter."""
    parts = list(indices)
    if not all(map(is_token, parts)):
        return ",".join(parts)
    return "".join(part + " " * part.startswith("\\") for part in parts).rstrip()


def fenced(inside: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left} {inside} \right{right}"


def grouped(inside: str) -> str:
    """In brackets: round ones innermost, then square ones and braces by turns."""
    if r"\left[" in inside and r"\left\{" not in inside:
        return fenced(inside, r"\{", r"\}")
    return fenced(inside, "[", "]") if "(" in inside else fenced(inside)


def applied(head: str, inside: str, left: str = "(", right: str = ")") -> str:
    """A function at its arguments. The brackets grow only around something tall."""
    if _TALL.search(inside):
        return head + fenced(inside, left, right)
    return f"{head}{left}{inside}{right}"


def bold(name: str) -> str:
    """A bold letter under its accents. A name in a font of its own is left as it is."""
    found = re.fullmatch(r"((?:\\(?:hat|bar|tilde|widehat|overline)\{)*)(\\?[A-Za-z]+)(\}*)", name)
    if not found:
        return name
    font = r"\boldsymbol" if found[2].startswith("\\") else r"\mathbf"
    return f"{found[1]}{font}{{{found[2]}}}{found[3]}"


def words(latex: str) -> str:
    """What `text` was given."""
    unescaped = {escape: char for char, escape in _ESCAPES.items()}
    inside = latex.removeprefix(r"\text{").removesuffix("}")
    return _ESCAPE.sub(lambda found: unescaped.get(found[0], ""), inside)
