"""The Gaussian discriminant under any facts. A form is a strategy; the facts decide what fires."""

from collections.abc import Callable
from dataclasses import dataclass

from symbayes.derive import moves
from symbayes.derive.cases import LOG_JOINT, NORMAL_CLASSES
from symbayes.derive.chain import Facts, Working
from symbayes.derive.coefficients import weights
from symbayes.derive.figures import decision_regions
from symbayes.derive.model import Derivation
from symbayes.derive.moves import degree, gather_coefficients, repeatedly
from symbayes.derive.rewrite import substituting
from symbayes.derive.rules import algebra, matrices, probability
from symbayes.derive.script import Script, result
from symbayes.terms.facts import Define, Relation, Text
from symbayes.terms.nodes import ZERO
from symbayes.terms.symbols import i, prior, x
from symbayes.terms.walk import subterms


def take_logs(line: Working) -> Working:
    """Write out the log of each normal density."""
    line.apply(substituting(NORMAL_CLASSES, "Each class is normal."), minor=True)
    line.apply(probability.NORMAL_DENSITY)
    line.apply(algebra.LOG_EXPONENTIAL, minor=True)
    return line.apply(
        algebra.LOG_PRODUCT,
        algebra.LOG_POWER,
        algebra.OPEN_BRACKET,
        why=("A log turns products into sums and powers into factors.",),
    )


def specialise(line: Working) -> Working:
    """Put in whatever the facts define, and work out the inverses and determinants."""
    special = [
        f for f in line.facts if isinstance(f, Define) and f not in (LOG_JOINT, NORMAL_CLASSES)
    ]
    line.attempt(repeatedly(*(substituting(fact, "Substitute ", fact, ".") for fact in special)))
    line.attempt(
        repeatedly(matrices.INVERT_MULTIPLE),
        matrices.INVERT_IDENTITY,
        repeatedly(matrices.LOG_DET_MULTIPLE),
        matrices.LOG_DET_IDENTITY,
        matrices.DIAGONAL_FORM,
        matrices.ENTRY_OF_DIFFERENCE,
        matrices.DET_DIAGONAL,
        why=("Work out the inverse and the determinant.",),
        minor=True,
    )
    return line.attempt(
        gather_coefficients,
        matrices.SQUARED_LENGTH,
        algebra.LOG_LONG_PRODUCT,
        repeatedly(algebra.LOG_POWER, algebra.DISTRIBUTE, algebra.OPEN_BRACKET),
        gather_coefficients,
        why=("Simplify the quadratic form and the log of the determinant.",),
    )


def expand(line: Working) -> Working:
    """Multiply out the square, and order the terms by degree."""
    line.attempt(
        matrices.INNER_PRODUCT,
        matrices.EXPAND_FORM,
        algebra.EXPAND_SQUARE,
        why=("Expand the square.",),
        minor=True,
    )
    line.attempt(matrices.MERGE_CROSS_TERMS, minor=True)
    return line.attempt(
        repeatedly(
            algebra.SPLIT_FRACTION, algebra.SPLIT_SUM, algebra.DISTRIBUTE, algebra.OPEN_BRACKET
        ),
        gather_coefficients,
        moves.collect_by_degree,
        why=("Multiply out, and order the terms by their degree in ", x, "."),
    )


def _drop(line: Working) -> Working:
    return line.attempt(moves.drop_class_free)


def _rescale(line: Working) -> Working:
    return line.attempt(moves.rescale)


@dataclass(frozen=True)
class Form:
    aim: Text
    stages: tuple[Callable[[Working], Working], ...]
    weighted: bool = False  # Also given in terms of its weights.


FORMS = {
    "exact": Form(("We write it out in full, dropping nothing.",), ()),
    "distance": Form(
        (
            "We reduce it to a distance from the class mean, keeping only what affects the decision.",
        ),
        (_drop, _rescale),
    ),
    "polynomial": Form(
        ("We write it as a polynomial in ", x, ", keeping only what affects the decision."),
        (_drop, expand, _drop),
        weighted=True,
    ),
}

_SHAPES: dict[int, Text] = {
    2: ("The discriminant is quadratic in ", x, ", so the boundaries are hyperquadrics."),
    1: ("The classes differ only by terms linear in ", x, ", so the boundaries are hyperplanes."),
    0: ("The classes do not differ in any term with ", x, ", so the features tell us nothing."),
}


def reduced(facts: Facts) -> Working:
    """The discriminant as a polynomial, worked off the page."""
    line = Working(LOG_JOINT.body, (NORMAL_CLASSES, *facts))
    for stage in (take_logs, specialise, *FORMS["polynomial"].stages):
        stage(line)
    return line


def discriminant(page: Script, facts: Facts, form: Form, *, figure: str = "") -> Derivation:
    """Derive it; with `figure`, also draw its regions under that name."""
    page.purpose("The best rule picks the class with the largest discriminant. ", *form.aim)
    page.assume(NORMAL_CLASSES, *facts)
    line = page.define(LOG_JOINT, "The minimum-error discriminant.")
    for stage in (take_logs, specialise, *form.stages):
        stage(line)
    results = [result(line)]
    if form.weighted and degree(line.term):
        written, definitions = weights(line.term, i)
        page.suppose("Let", *definitions)
        named = page.resume(line)
        named.propose(written, Relation.EQUAL, ("Name the coefficients.",), rule="name")
        results.append(result(named, where=definitions))
    if figure:
        page.show(decision_regions(figure, line.term, facts))
    return page.conclude(results, *_meaning(line, reduced(facts)))


def _meaning(line: Working, polynomial: Working) -> Text:
    if line.term == ZERO:
        return ("Every class has the same score, so no decision is better than another.",)
    lean = " A larger prior raises a class's score everywhere, and so widens its region."
    has_prior = prior(i) in subterms(polynomial.term)
    return (*_SHAPES[degree(polynomial.term)], *([lean] if has_prior else []))
