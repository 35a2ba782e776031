"""Derive, prove, check and typeset the mathematics of Bayesian decision theory."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.api.checking import Check, Report, check, verify
    from symbayes.api.documents import Derivation, Table, derive, table
    from symbayes.api.solving import Solution, solve

__all__ = [
    "Check",
    "Derivation",
    "InputError",
    "Report",
    "Solution",
    "Table",
    "check",
    "derive",
    "solve",
    "table",
    "verify",
]

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    **dict.fromkeys(("Derivation", "Table", "derive", "table"), "documents"),
    **dict.fromkeys(("Check", "Report", "check", "verify"), "checking"),
    **dict.fromkeys(("Solution", "solve"), "solving"),
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'symbayes' has no attribute '{name}'")
        value = vars(self)[name] = getattr(import_module(f"symbayes.api.{_HOMES[name]}"), name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the sub-package `derive` would bind it here, over the function of that name.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
