"""The chapter: every derivation by name, any Gaussian discriminant, and the summary table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from symbayes.derive import gaussian
from symbayes.derive.cases import COVARIANCES, PRIORS
from symbayes.derive.chain import Facts
from symbayes.derive.model import Derivation, Row
from symbayes.derive.script import Script
from symbayes.errors import InputError, did_you_mean
from symbayes.terms.facts import Define, Text

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Formula:
    """A row of the table: a case, and the form in which to derive it."""

    cov: str
    priors: str
    form: str
    label: str
    alias: str | None = None

    def __call__(self, page: Script) -> Derivation:
        facts = COVARIANCES[self.cov].facts + PRIORS[self.priors].facts
        return gaussian.discriminant(page, facts, gaussian.FORMS[self.form], figure=page.name)


FORMULAS = {
    "0": Formula("general", "general", "exact", "General formula"),
    "1": Formula("spherical", "general", "distance", "Spherical"),
    "1.1": Formula(
        "spherical", "equal", "distance", "Spherical, equal priors", "Minimum-distance classifier"
    ),
    "1.2": Formula("spherical", "general", "polynomial", "Spherical, any priors", "Linear machine"),
    "2": Formula("shared", "general", "distance", "Shared covariance"),
    "2.1": Formula(
        "shared",
        "equal",
        "distance",
        "Shared covariance, equal priors",
        "Minimum Mahalanobis distance classifier",
    ),
    "2.2": Formula(
        "shared",
        "general",
        "polynomial",
        "Shared covariance, any priors",
        "Linear discriminant analysis (LDA)",
    ),
    "3": Formula(
        "general",
        "general",
        "polynomial",
        "Covariance per class",
        "Quadratic discriminant analysis (QDA)",
    ),
    "spherical-per-class": Formula(
        "spherical-per-class", "general", "distance", "Spherical, per class"
    ),
    "diagonal": Formula("diagonal", "general", "polynomial", "Diagonal, shared", "Diagonal LDA"),
    "diagonal-per-class": Formula(
        "diagonal-per-class", "general", "distance", "Diagonal, per class", "Gaussian naive Bayes"
    ),
}
DEFAULT_ROWS = ("0", "1", "1.1", "1.2", "2", "2.1", "2.2", "3")

_CHAPTER: dict[str, tuple[str, Callable[[Script], Derivation]]] = {
    "gaussian-general": ("The Gaussian discriminant", FORMULAS["0"]),
    "case-1": ("Case 1: spherical classes of equal size", FORMULAS["1"]),
    "case-1.1": ("Case 1.1: the minimum-distance classifier", FORMULAS["1.1"]),
    "case-1.2": ("Case 1.2: the linear machine", FORMULAS["1.2"]),
    "case-2": ("Case 2: a shared covariance", FORMULAS["2"]),
    "case-2.1": ("Case 2.1: the minimum Mahalanobis distance classifier", FORMULAS["2.1"]),
    "case-2.2": ("Case 2.2: linear discriminant analysis", FORMULAS["2.2"]),
    "case-3": ("Case 3: a covariance for each class", FORMULAS["3"]),
}


def _look_up(what: str, key: str, known: Mapping[str, _Value]) -> _Value:
    if key not in known:
        hint = did_you_mean(key, known) or f" Choose from {', '.join(known)}."
        raise InputError(f"There is no {what} '{key}'.{hint}")
    return known[key]


def titles() -> dict[str, str]:
    """Each derivation's name and title, in the order of the handbook."""
    return {name: title for name, (title, _) in _CHAPTER.items()}


@cache
def derive(name: str) -> Derivation:
    title, script = _look_up("derivation", name, _CHAPTER)
    return script(Script(name, title))


def discriminant(
    cov: str = "general", priors: str = "general", form: str = "polynomial", assume: Facts = ()
) -> Derivation:
    """The Gaussian discriminant for a kind of covariance and of priors, and any further facts."""
    kind = _look_up("kind of covariance", cov, COVARIANCES)
    weights = _look_up("kind of priors", priors, PRIORS)
    target = _look_up("form", form, gaussian.FORMS)
    name = f"discriminant-{cov}-{priors}-{form}"
    page = Script(name, f"The Gaussian discriminant: {kind.words}, {weights.words}")
    facts = kind.facts + weights.facts + tuple(assume)
    return gaussian.discriminant(page, facts, target, figure="" if assume else name)


def table_rows(ids: Iterable[str] | None = None) -> tuple[Row, ...]:
    """The rows with these ids, in this order; by default, the eight of the chapter."""
    return tuple(_row(key, _look_up("table row", key, FORMULAS)) for key in ids or DEFAULT_ROWS)


def _row(key: str, formula: Formula) -> Row:
    main, *others = discriminant(formula.cov, formula.priors, formula.form).results
    defined = [fact for fact in COVARIANCES[formula.cov].facts if isinstance(fact, Define)]
    name: Text = (formula.label, *(part for fact in defined for part in (": ", fact)))
    alternative = others[0] if others else None
    return Row(id=key, name=name, formula=main.term, alternative=alternative, alias=formula.alias)
