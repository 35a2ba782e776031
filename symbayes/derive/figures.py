"""Figures. Only the parameters are chosen here: every curve is a derived term, evaluated."""

from typing import Any

from symbayes.derive.chain import Facts
from symbayes.derive.model import Figure, Regions
from symbayes.terms import nodes as n
from symbayes.terms.facts import Define, EqualPriors, Text
from symbayes.terms.nodes import ONE, TWO, Term
from symbayes.terms.symbols import covariance, d, deviation, i, is_class, mean, prior, x
from symbayes.terms.walk import substitute

_LABELS = (ONE, TWO)
_UNEQUAL_PRIORS = (0.8, 0.2)
_PLANE: dict[Term, Any] = {
    d: 2,
    mean(ONE): [[-1.6], [-0.7]],
    mean(TWO): [[1.6], [0.7]],
    deviation(): 1.0,
    deviation(ONE): 1.4,
    deviation(TWO): 0.7,
    deviation(ONE, ONE): 0.7,
    deviation(ONE, TWO): 1.3,
    deviation(TWO, ONE): 1.2,
    deviation(TWO, TWO): 0.6,
    covariance(): [[1.3, -0.6], [-0.6, 0.9]],
    covariance(ONE): [[0.9, -0.5], [-0.5, 1.4]],
    covariance(TWO): [[0.8, 0.3], [0.3, 0.35]],
}


def decision_regions(name: str, discriminant: Term, facts: Facts) -> Figure:
    """Two classes in the plane, each region where its discriminant is the larger."""
    priors = (0.5, 0.5) if EqualPriors() in facts else _UNEQUAL_PRIORS
    matrix = substitute(covariance(i), {f.head: f.body for f in facts if isinstance(f, Define)})

    def plot() -> Regions:
        import numpy as np

        from symbayes.derive.numeric import evaluate

        across, up = np.linspace(-5, 5, 201), np.linspace(-3.5, 3.5, 141)
        values = _PLANE | dict(zip(map(prior, _LABELS), priors, strict=True))
        values[x] = np.stack(np.meshgrid(across, up), axis=-1)[..., None]

        def of(label: Term, t: Term) -> Any:
            return evaluate(substitute(t, {i: label}), values).squeeze().tolist()

        return Regions(
            x=across.tolist(),
            y=up.tolist(),
            scores=tuple(((is_class(one),), of(one, discriminant)) for one in _LABELS),
            classes=tuple(((is_class(one),), of(one, mean(i)), of(one, matrix)) for one in _LABELS),
            x_label=(n.Entry(x, (ONE,)),),
            y_label=(n.Entry(x, (TWO,)),),
        )

    caption: Text = (
        f"Two classes with priors {priors[0]} and {priors[1]}: "
        "the contours of each density, and the boundary where the discriminants are equal.",
    )
    return Figure(name, caption, plot)
