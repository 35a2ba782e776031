"""One line for whatever stopped a check."""

from symbayes.errors import InputError


def past(what: str, limit: float, unit: str) -> str:
    return f"{what} is past the limit of {limit:,} {unit}"


def cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "checking this is past the limit of the memory that this computer allows"
    if isinstance(error, RecursionError):
        return "a formula is past the limit of nesting that can be followed"
    detail = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return f"symbayes failed on this; that is our fault, not the writer's ({detail})"


def describe(error: Exception, name: str) -> str:
    """With the place first, as an `InputError` has it already."""
    return str(error) if isinstance(error, InputError) else f"{name}: {cause(error)}"
