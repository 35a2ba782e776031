"""A notation is a table of spellings, read from TOML: one of ours, or a user's changes to one."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from symbayes.notation.keys import LETTERS, PATTERNS, Form

NAMES = ("dhs", "bishop", "esl", "cs189")
_HEAD = re.compile(r"(\\[A-Za-z]+(?:\{[^{}#]*\})?|[A-Za-z])(_)?")
_LOOKS_LIKE = {r"\ell": "l"}


@dataclass(frozen=True, eq=False)
class Notation:
    name: str
    table: Mapping[str, Any]

    def __getitem__(self, key: str) -> str:
        return self.table[key]

    def letter(self, name: str, form: Form) -> str:
        """How a letter of our terms is spelt. No two letters are ever spelt alike.

        A letter that this notation uses for something else gains a tilde. That depends on nothing
        but the letter, so it is spelt the same way on every line.
        """
        if (name, form) in self._renamed:
            return self._renamed[name, form]
        core = name
        while (_LOOKS_LIKE.get(core, core), form) not in self._taken:
            if not core.startswith(r"\tilde{"):
                return name
            core = core.removeprefix(r"\tilde{").removesuffix("}")
        return rf"\tilde{{{name}}}"

    @cached_property
    def _changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.table.items() if value and value != DHS[key]}

    @cached_property
    def _renamed(self) -> dict[tuple[str, Form], str]:
        changed = (key for key in LETTERS if key in self._changes)
        return {(DHS[key], form): self[key] for key in changed for form in LETTERS[key]}

    @cached_property
    def _taken(self) -> set[tuple[str, Form]]:
        taken = {(_LOOKS_LIKE.get(new, new), form) for (_, form), new in self._renamed.items()}
        for key in PATTERNS.keys() & self._changes.keys():
            if head := _HEAD.match(self[key]):
                taken.add((head[1], "called" if "(" in self[key] else "indexed"))
        return taken


def overridden(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A table with some keys changed, and those that depend on them kept in step."""
    table = {**base, **changes}
    if "loss" in changes and "loss_entry" not in changes:
        table["loss_entry"] = ""
    # With n for the dimension, the sample count that was n becomes N.
    claimed = {(changes[key], form) for key in LETTERS if changes.get(key) for form in LETTERS[key]}
    for key in LETTERS.keys() - changes.keys():
        if any((table[key], form) in claimed for form in LETTERS[key]):
            other = table[key].swapcase()
            free = len(other) == 1 and other not in table.values()
            table[key] = other if free else rf"\tilde{{{table[key]}}}"
    return table


@cache
def _built_in(name: str) -> Notation:
    table = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    return Notation(name, table if name == "dhs" else overridden(DHS.table, table))


DHS = _built_in("dhs")


def load_notation(source: str | PathLike[str] | Notation | None = None) -> Notation:
    """The notation with this name, or the one in this TOML file."""
    if source is None or isinstance(source, Notation):
        return source or DHS
    if (name := fspath(source).strip().lower()) in NAMES:
        return _built_in(name)
    from symbayes.notation.files import read_changes

    base, changes = read_changes(Path(source), NAMES)
    return Notation(fspath(source), overridden(_built_in(base).table, changes))
