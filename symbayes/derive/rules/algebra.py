"""Brackets, fractions, logarithms and sums of real numbers."""

from symbayes.derive.rewrite import Rule
from symbayes.derive.rules.letters import a, b, f_m, g_m, m, positive, r
from symbayes.terms.nodes import Product, Sum, exp, ln

DISTRIBUTE = Rule("distribute", r * (a + b), r * a + r * b, ("Multiply out.",))
OPEN_BRACKET = Rule("open-bracket", -(a + b), -a - b, ("Remove the brackets.",))
EXPAND_SQUARE = Rule(
    "expand-square", (a - b) ** 2, a**2 - 2 * b * a + b**2, ("Expand the square.",)
)

LOG_PRODUCT = Rule(
    "log-product", ln(a * b), ln(a) + ln(b), ("The log of a product is a sum.",), positive(a, b)
)
LOG_POWER = Rule(
    "log-power", ln(a**b), b * ln(a), ("A log turns a power into a factor.",), positive(a)
)
LOG_EXPONENTIAL = Rule(
    "log-exponential",
    ln(1 / a * exp(b)),
    b - ln(a),
    ("The log undoes the exponential.",),
    positive(a),
)
LOG_LONG_PRODUCT = Rule(
    "log-long-product",
    ln(Product(m, f_m)),
    Sum(m, ln(f_m)),
    ("The log of a product is a sum.",),
    positive(f_m),
)

SPLIT_SUM = Rule("split-sum", Sum(m, f_m + g_m), Sum(m, f_m) + Sum(m, g_m), ("Split the sum.",))
SPLIT_FRACTION = Rule("split-fraction", (a + b) / r, a / r + b / r, ("Divide term by term.",))
