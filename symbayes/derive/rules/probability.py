"""The product and sum rules, what follows from them, and the normal density."""

from symbayes.derive.rewrite import Rule
from symbayes.derive.rules.letters import A, u, v
from symbayes.terms.nodes import HALF, PI, Normal, det, exp
from symbayes.terms.symbols import d

NORMAL_DENSITY = Rule(
    "normal-density",
    Normal(u, v, A),
    1 / ((2 * PI) ** (d / 2) * det(A) ** HALF) * exp(-HALF * (u - v).T * A.inv * (u - v)),
    ("Write out the normal density.",),
)
