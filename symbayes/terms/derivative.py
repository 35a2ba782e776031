"""The derivative of an elementary scalar term."""

from collections.abc import Callable

from symbayes.terms import nodes as n
from symbayes.terms.nodes import Term
from symbayes.terms.walk import variables

_SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": n.exp,
    "ln": lambda u: 1 / u,
    "sqrt": lambda u: 1 / (2 * n.sqrt(u)),
    "arctan": lambda u: 1 / (1 + u**2),
    "Phi": lambda u: n.Normal(u, n.ZERO, n.ONE),
}


class _Unknown(Exception):
    pass


def derivative(t: Term, var: n.Sym) -> Term | None:
    """None if the term holds a function of the variable whose derivative is not known."""

    def slope(u: Term) -> Term:
        if u == var or var not in variables(u):
            return n.ONE if u == var else n.ZERO
        match u:
            case n.Add(terms):
                return n.Add(tuple(map(slope, terms)))
            case n.Neg(arg):
                return -slope(arg)
            case n.Mul((first, *rest)):
                return slope(first) * n.mul(*rest) + first * slope(n.mul(*rest))
            case n.Div(top, bottom):
                return slope(top) / bottom - top * slope(bottom) / bottom**2
            case n.Pow(base, exponent) if var not in variables(exponent):
                return exponent * base ** (exponent - 1) * slope(base)
            case n.Call(function, (arg,)) if function in _SLOPES:
                return _SLOPES[function](arg) * slope(arg)
        raise _Unknown

    try:
        return slope(t)
    except _Unknown:
        return None
