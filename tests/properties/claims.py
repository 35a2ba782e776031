"""Random claims: laws, laws that need an assumption, and slips, with random terms in them."""

from symbayes.kernel.judge import simplify
from symbayes.terms import nodes as n
from symbayes.terms import symbols as s
from symbayes.terms.facts import Claim, Relation
from symbayes.terms.nodes import HALF, ONE, TWO, ZERO, Expect, Rel, Sum, call, det, exp, ln, sqrt
from symbayes.terms.symbols import i, j, x
from symbayes.terms.walk import substitute, subterms
from tests.properties.terms import A, B, a, b, t, v, z

# A law's parameters say what is drawn for them.
PARTS = {
    **dict.fromkeys("pqr", lambda g: g.scalar()),
    **dict.fromkeys("uw", lambda g: g.vector()),
    **dict.fromkeys("MN", lambda g: g.matrix()),
    **dict.fromkeys("fh", lambda g: g.of_class()),
    **dict.fromkeys("YZ", lambda g: g.over(z).scalar()),
    "T": lambda g: g.over(t).scalar(),
    "k": lambda g: g.pick([a, b, TWO, -HALF, a**2, a - b]),
}


def tr(M):
    return call("tr", M)


def size(p):
    return call("abs", p)


def integral(T, low, high):
    return n.Integral(t, T, low, high)


# True wherever both sides are defined.
LAWS = [
    lambda p, q, r: (p * (q + r), r * p + p * q),
    lambda p, q: ((p - q) ** 2, p**2 - 2 * p * q + q**2),
    lambda p, q, r: (p / q + r, (p + r * q) / q),
    lambda p, q: (ln(p) + ln(q), ln(p * q)),
    lambda p, k: (exp(k) * p, p / exp(-k)),
    lambda p: (sqrt(p**2), size(p)),
    lambda p, q: (call("min", p, q) + call("max", p, q), p + q),
    lambda u, w, M: (u.T * M * w, w.T * M.T * u),
    lambda u, w, M: (tr(M * u * w.T), w.T * M * u),
    lambda u, w, M, N: (u.T * (N.inv * M.inv) * w, u.T * (M * N).inv * w),
    lambda M, N: (det(M * N), det(N) * det(M.T)),
    lambda k, M: (det(k * M), k**s.d * det(M)),
    lambda u, w: (call("norm", u - w) ** 2, u.T * u - 2 * u.T * w + w.T * w),
    lambda p: (p * s.posterior(i, x) * s.evidence(x), s.likelihood(x, i) * p * s.prior(i)),
    lambda k: (Sum(j, k * s.posterior(j, x), i), k - k * s.posterior(i, x)),
    lambda f, h, k: (Sum(j, k * f + h), Sum(j, h) + k * Sum(j, f)),
    lambda f: (Sum(j, n.delta(i, j) * f), substitute(f, {j: i})),
    lambda Y, Z, k: (Expect(k * Y + Z), Expect(Z) + k * Expect(Y)),
    lambda Y, Z: (n.Covariance(Y, Z), Expect(Y * Z) - Expect(Y) * Expect(Z)),
]
# True under some facts, or for some parts, and false otherwise.
TEMPTING = [
    lambda p: (sqrt(p**2), p),
    lambda p, q: (size(p * q), p * size(q)),
    lambda p, k: ((p**2) ** k, p ** (2 * k)),
    lambda p, q, k: (call("min", k * p, k * q), k * call("min", p, q)),
    lambda p, q: (call("max", p, q), p),
    lambda p, k: (sqrt(k**2 * p), k * sqrt(p)),
    lambda u, w, M: (u.T * M * w, w.T * M * u),
    lambda u, M, N: (u.T * M * N * u, u.T * N * M * u),
    lambda u, M: (call("norm", M * u), call("norm", u)),
    lambda u, k: (call("norm", k * u), k * call("norm", u)),
    lambda M: (sqrt(det(M.T * M)), det(M)),
    lambda p: (p * s.posterior(ONE, x), p - p * s.posterior(TWO, x)),
    lambda f: (Sum(j, f * s.prior(j)), Sum(j, f) / s.c),
    lambda f: (Sum(j, s.loss(i, j) * f), Sum(j, f, i)),
    lambda f, k: (n.Extremum("min", j, k * f), k * n.Extremum("min", j, f)),
    lambda Y, Z: (Expect(Y * Z), Expect(Y) * Expect(Z)),
    lambda T: (integral(T, -ONE, ONE), 2 * integral(T, ZERO, ONE)),
]
# What is done to both sides of a comparison, or to a score. Each may keep the order or not.
MAPS = [
    lambda side, k: side + k,
    lambda side, k: k * side,
    lambda side, k: side / k,
    lambda side, k: k / side,
    lambda side, k: -side,
    lambda side, k: ln(side),
    lambda side, k: side**2,
    lambda side, k: side**3,
    lambda side, k: sqrt(side),
    lambda side, k: size(side),
    lambda side, k: call("max", side, k),
]
SWAPS = {a: b, b: a, A: B, B: A.T, x: v, v: x, i: ONE, ONE: TWO, TWO: ONE}
ORDERS = [Relation.AT_LEAST, Relation.GREATER, Relation.AT_MOST, Relation.LESS, Relation.UNEQUAL]
RANKINGS = [Relation.SAME_DECISION, Relation.PROPORTIONAL, Relation.UP_TO_CONSTANT]


def _sides(g, laws):
    law = g.pick(laws)
    left, right = law(*(PARTS[name](g) for name in law.__code__.co_varnames))
    outer, k = g.pick([lambda side, _: side] * len(MAPS) + MAPS), PARTS["k"](g)
    return outer(left, k), outer(right, k)


def law(g, facts):
    left, right = _sides(g, LAWS)
    return Claim(left, Relation.EQUAL, right)


def tempting(g, facts):
    left, right = _sides(g, TEMPTING)
    return Claim(left, Relation.EQUAL, right)


def slip(g, facts):
    left, right = _sides(g, LAWS)
    old = g.pick([part for part in subterms(right) if part in SWAPS] or [a])
    return Claim(left, Relation.EQUAL, substitute(right, {old: SWAPS[old]}))


def normal_form(g, facts):
    term = g.pick(g.forms)(g)
    return Claim(term, Relation.EQUAL, simplify(term, facts))


def bound(g, facts):
    left, right = g.pick([(g.pick(g.forms)(g), ZERO), _sides(g, TEMPTING)])
    return Claim(left, g.pick(ORDERS), right)


def equivalence(g, facts):
    before, change, k = g.condition(), g.pick(MAPS), PARTS["k"](g)
    op = g.pick([before.op, before.op, g.condition().op])
    sides = [change(before.left, k), change(before.right, k)][:: g.pick([1, 1, -1])]
    relation = g.pick([Relation.EQUIVALENT, Relation.IMPLIES])
    return Claim(before, relation, Rel(sides[0], op, sides[1]))


def ranking(g, facts):
    score = substitute(g.of_class(), {j: i})
    k = g.pick([PARTS["k"](g), g.probability()])
    return Claim(score, g.pick(RANKINGS), g.pick(MAPS)(score, k), i)
