"""The wildcards that the rules are written in."""

from symbayes.terms.facts import Has, Trait
from symbayes.terms.nodes import ONE, Index, Sym
from symbayes.terms.symbols import MATRIX, VECTOR, d

a, b, e, f, p, q, r, s = (Sym("?" + name) for name in "abefpqrs")
u, v, z = (Sym("?" + name, shape=VECTOR) for name in "uvz")
A = Sym("?A", shape=MATRIX)
scale, M = Sym("??scale"), Sym("??M", shape=MATRIX)  # Factors that may be absent.

h, m = Index("?h"), Index("?m")  # A free index and a bound one.
feature = Index("?k", ONE, d)
f_m, g_m, f_k = Sym("?f", (m,)), Sym("?g", (m,)), Sym("?f", (feature,))


def positive(*symbols: Sym) -> tuple[Has, ...]:
    return tuple(Has(symbol, Trait.POSITIVE) for symbol in symbols)


def random(*symbols: Sym) -> tuple[Has, ...]:
    return tuple(Has(symbol, Trait.RANDOM) for symbol in symbols)


def symmetric(matrix: Sym) -> tuple[Has, ...]:
    return (Has(matrix, Trait.SYMMETRIC),)
