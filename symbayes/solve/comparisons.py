"""Where one action beats another, for one feature: an inequality, solved exactly if it can be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key

import sympy as sp

from symbayes.solve import numerics
from symbayes.solve.letters import Case, Expr, number_sign
from symbayes.solve.numerics import mp, real
from symbayes.solve.problem import X

Weighted = tuple[tuple[Expr, Expr], ...]  # Positive weights, each with a density.


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Between `low` and `high`, action `first` beats `second` where `more` exceeds `less`."""

    first: int
    second: int
    low: Expr
    high: Expr
    more: Weighted
    less: Weighted
    logs: tuple[Expr, Expr] | None = None  # The logarithms of the two sides.
    polynomial: Expr | None = None  # Positive exactly where `first` wins.
    roots: tuple[Expr, ...] | None = ()  # Ascending. None if letters leave no way to find them.
    # The difference of the sides, with like terms collected: weights and positive functions.
    terms: Weighted = ()

    def sign(self, point: Expr, case: Case) -> int:
        if self.polynomial is not None:
            return number_sign(case.value(self.polynomial).xreplace({X: point}))
        values = (
            real(case.value(weight)) * numerics.function(case.value(f))(real(point))
            for weight, f in self.terms
        )
        total = mp.fsum(values)
        return 0 if mp.isnan(total) else int(mp.sign(total))


def _parts(density: Expr) -> tuple[Expr, Expr, Expr]:
    """A constant, a function of x and an exponent, as in c f(x) e^q(x)."""
    factors = sp.Mul.make_args(density)
    growing = [f for f in factors if f.as_base_exp()[1].has(X) or isinstance(f, sp.exp)]
    exponent = sp.Add(*(f.as_base_exp()[1] * log(f.as_base_exp()[0]) for f in growing))
    rest = sp.factor_terms(sp.Mul(*(f for f in factors if f not in growing)))
    return *rest.as_independent(X, as_Add=False), exponent


def log(value: Expr) -> Expr:
    """The logarithm of a positive constant, with exponentials and square roots taken out."""
    factors = sp.Mul.make_args(value)
    outside = sp.Add(*(f.as_base_exp()[1] for f in factors if f.as_base_exp()[0] == sp.E))
    rest = sp.Mul(*(f for f in factors if f.as_base_exp()[0] != sp.E))
    if any(f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in sp.Mul.make_args(rest)):
        return outside + sp.log(rest**2) / 2
    return outside + sp.log(rest)


def compare(
    pair: tuple[int, int],
    cell: tuple[Expr, Expr],
    weighted: Sequence[tuple[Expr, Expr]],
    landmarks: Sequence[tuple[Expr, Expr]],
    case: Case,
) -> Comparison:
    """Solve 0 < the sum of weight times density, where every density is smooth on the cell."""
    point = {X: case.value(numerics.inside(*cell))}

    def side(f: Expr) -> int:
        return number_sign(case.value(f).xreplace(point))

    groups: dict[tuple[Expr, Expr], list[Expr]] = {}
    for weight, density in weighted:
        constant, f, exponent = _parts(density)
        offset, growth = sp.expand(exponent).as_independent(X, as_Add=True)
        key = side(f) * f, growth
        groups.setdefault(key, []).append(side(f) * weight * constant * sp.exp(offset))
    summed = {key: sp.Add(*weights) for key, weights in groups.items()}
    alike = {key: weight for key, weight in summed.items() if case.sign(weight)}
    found = Comparison(
        first=pair[0],
        second=pair[1],
        low=cell[0],
        high=cell[1],
        more=tuple((w, f) for w, f in weighted if case.sign(w) > 0),
        less=tuple((-w, f) for w, f in weighted if case.sign(w) < 0),
        terms=tuple((w, f * sp.exp(growth)) for (f, growth), w in alike.items()),
    )
    if len({case.sign(weight) for weight in alike.values()}) < 2:
        return found

    if len({growth for _, growth in alike}) == 1 and all(
        f.is_rational_function(X) for f, _ in alike
    ):
        top, bottom = sp.fraction(sp.together(sp.Add(*(w * f for (f, _), w in alike.items()))))
        found = _by_polynomial(found, side(bottom) * top, case)
    elif len(alike) == 2:
        ((f, p), a), ((g, q), b) = sorted(alike.items(), key=lambda item: -case.sign(item[1]))
        level = _log_ratio(a, -b)
        ratio = sp.expand_log(sp.log(sp.cancel(f / g)), force=True)
        if ratio == 0 and (p - q).is_polynomial(X):
            found = _by_polynomial(found, p - q + level, case)
            if len(found.more) == len(found.less) == 1:
                found = replace(found, logs=(_log_of(*found.more[0]), _log_of(*found.less[0])))
        else:
            found = replace(found, roots=_by_substitution(p - q + ratio, level, cell, case))
    else:
        found = replace(found, roots=_by_powers(alike, case))
    if found.roots is not None or sp.Tuple(*cell, *found.terms).free_symbols - {X}:
        return found
    return replace(found, polynomial=None, roots=_by_search(found, landmarks, case))


def _log_ratio(a: Expr, b: Expr) -> Expr:
    return log(sp.powsimp(a / b, combine="exp"))


def _log_of(weight: Expr, density: Expr) -> Expr:
    constant, f, exponent = _parts(density)
    return sp.Add(log(weight * constant), sp.log(f), exponent)


def _by_polynomial(found: Comparison, polynomial: Expr, case: Case) -> Comparison:
    coefficients = _coefficients(polynomial, X, case)
    if len(coefficients) > 1:
        coefficients = scaled_to_whole(coefficients, case)
    polynomial = sp.Add(*(c * X**k for k, c in enumerate(reversed(coefficients))))
    return replace(found, polynomial=polynomial, roots=_roots(coefficients, case))


def _coefficients(polynomial: Expr, variable: Expr, case: Case) -> list[Expr]:
    """From the highest power that is really there."""
    by_power = sp.collect(
        sp.expand(polynomial, log=False, power_exp=False), variable, evaluate=False
    )
    degree = max((int(sp.degree(power, variable)) for power in by_power), default=0)
    coefficients = [by_power.get(variable**k, sp.S.Zero) for k in range(degree, -1, -1)]
    while coefficients and not case.sign(coefficients[0]):
        del coefficients[0]
    return coefficients


def scaled_to_whole(coefficients: list[Expr], case: Case) -> list[Expr]:
    """Times a positive factor that clears the fractions from the powers of x."""
    powers = [c for c in coefficients[:-1] if c != 0]
    common = sp.factor_terms(sp.together(sp.Add(*(c * sp.Dummy() for c in powers))), clear=True)
    factors = [f for f in sp.Mul.make_args(common) if not f.atoms(sp.Dummy)]
    factor = sp.Mul(*(f * s for f in factors if not f.is_Add and (s := case.letters.sign(f))))
    return [tidy(c / factor) for c in coefficients]


def tidy(value: Expr) -> Expr:
    """A sum over its logarithms and roots, with each one's coefficient factored."""
    whole = value.atoms(sp.Function) | {p for p in value.atoms(sp.Pow) if not p.exp.is_Integer}
    hidden = {part: sp.Dummy() for part in sorted(whole, key=sp.default_sort_key)}
    groups: dict[Expr, Expr] = {}
    for part in sp.Add.make_args(sp.expand(value.xreplace(hidden))):
        plain, special = part.as_independent(*hidden.values(), as_Add=False)
        groups[special] = groups.get(special, 0) + plain
    total = sp.Add(*(shortest(plain) * special for special, plain in groups.items()))
    return total.xreplace({t: part for part, t in hidden.items()})


def shortest(value: Expr) -> Expr:
    return min(sp.factor(value), sp.expand(value), key=sp.count_ops)


def _roots(coefficients: list[Expr], case: Case) -> tuple[Expr, ...] | None:
    """Where a polynomial changes sign, ascending."""
    if len(coefficients) < 3:
        return tuple(tidy(-c / coefficients[0]) for c in coefficients[1:])
    if len(coefficients) == 3:
        a, b, c = coefficients
        centre, square = shortest(-b / (2 * a)), tidy((b**2 - 4 * a * c) / (4 * a**2))
        if case.sign(square) <= 0:
            return ()
        half = sp.sqrt(square if square.is_number and square.is_Add else sp.factor_terms(square))
        half = half.replace(sp.Abs, lambda inner: case.sign(inner) * inner)
        return centre - half, centre + half
    polynomial = sp.Poly(coefficients, X)
    factors = [f for f, times in polynomial.factor_list()[1] if times % 2]
    roots: list[Expr] = []
    for factor in factors:
        inner = factor.all_coeffs()
        if factor.degree() <= 2:
            case.sign(inner[0])
            roots += _roots(inner, case) or ()
        elif not any(inner[1:-1]):  # A pure power.
            level, n = -inner[-1] / inner[0], factor.degree()
            root = (case.sign(level) * level) ** sp.Rational(1, n)
            roots += [case.sign(level) * root] if n % 2 else [-root, root] * (case.sign(level) > 0)
        elif factor.degree() == 4 and not any(inner[1::2]):
            squares = _roots(inner[::2], case) or ()
            roots += [s * sp.sqrt(u) for u in squares if case.sign(u) > 0 for s in (-1, 1)]
        elif factor.domain.is_ZZ or factor.domain.is_QQ:
            roots += [root.evalf(numerics.DIGITS) for root in factor.real_roots(radicals=False)]
        else:
            return None
    return tuple(sorted(roots, key=cmp_to_key(case.compare)))


def _by_substitution(
    varying: Expr, level: Expr, cell: tuple[Expr, Expr], case: Case
) -> tuple[Expr, ...] | None:
    """The roots of varying + level, if it is a polynomial in ln x, a root of x or e^x."""
    u, positive = sp.Dummy(real=True), sp.Dummy(positive=True)
    changes = [(sp.log(positive), positive)]
    if case.compare(cell[0], sp.S.Zero) >= 0:
        changes += [(sp.exp(u), u), (positive**2, positive), (1 / positive, positive)]
    for x, new in changes:
        polynomial = sp.expand(varying.xreplace({X: x}))
        if polynomial.is_polynomial(new):
            roots = _roots(_coefficients(polynomial + level, new, case), case)
            if roots is not None:
                kept = (x.subs(new, r) for r in roots if new == u or case.sign(r) > 0)
                return tuple(sorted(kept, key=cmp_to_key(case.compare)))
    return None


def _by_powers(alike: dict[tuple[Expr, Expr], Expr], case: Case) -> tuple[Expr, ...] | None:
    """Three exponentials whose rates are evenly spaced give a quadratic in one of them."""
    rates = [growth / X for _, growth in alike]
    if len(alike) != 3 or len({f for f, _ in alike}) > 1 or sp.Tuple(*rates).has(X):
        return None
    ordered = sorted(
        zip(rates, alike.values(), strict=True), key=cmp_to_key(lambda a, b: case.sign(b[0] - a[0]))
    )
    (fast, _), (middle, _), (slow, _) = ordered
    if case.sign(fast - 2 * middle + slow):
        return None
    roots = _roots([weight for _, weight in ordered], case) or ()
    return tuple(sp.log(u) / (middle - slow) for u in roots if case.sign(u) > 0)


def _by_search(
    found: Comparison, landmarks: Sequence[tuple[Expr, Expr]], case: Case
) -> tuple[Expr, ...]:
    terms = [(real(weight), numerics.function(f)) for weight, f in found.terms]

    def log_ratio(x: numerics.Real) -> numerics.Real:
        values = [weight * f(x) for weight, f in terms]
        more, less = (mp.fsum(max(side * v, 0) for v in values) for side in (1, -1))
        return mp.log(more) - mp.log(less)

    marks = [(real(case.value(centre)), real(case.value(scale))) for centre, scale in landmarks]
    points = numerics.grid(real(found.low), real(found.high), marks)
    return tuple(map(numerics.to_float, numerics.crossings(log_ratio, points)))
