"""Inverses, determinants and quadratic forms."""

from symbayes.derive.rewrite import Rule
from symbayes.derive.rules.letters import A, M, a, f_k, feature, h, positive, symmetric, u, v
from symbayes.terms.nodes import ZERO, Diagonal, Entry, Identity, Product, Sum, Term, call, det, ln
from symbayes.terms.symbols import d

IDENTITY = Identity("d")


def squared_length(vector: Term) -> Term:
    return call("norm", vector) ** 2


INVERT_MULTIPLE = Rule(
    "invert-multiple", (a * A).inv, 1 / a * A.inv, ("Invert the multiple of ", A, ".")
)
INVERT_IDENTITY = Rule(
    "invert-identity", IDENTITY.inv, IDENTITY, (IDENTITY, " is its own inverse.")
)
LOG_DET_MULTIPLE = Rule(
    "log-det-multiple",
    ln(det(a * A)),
    ln(a**d) + ln(det(A)),
    ("Scaling by ", a, " multiplies a determinant by ", a**d, "."),
    positive(a),
)
LOG_DET_IDENTITY = Rule(
    "log-det-identity", ln(det(IDENTITY)), ZERO, (IDENTITY, " has determinant 1.")
)
DET_DIAGONAL = Rule(
    "det-diagonal",
    det(Diagonal(feature, f_k)),
    Product(feature, f_k),
    ("The determinant is the product of the diagonal.",),
)
DIAGONAL_FORM = Rule(
    "diagonal-form",
    u.T * Diagonal(feature, f_k).inv * u,
    Sum(feature, Entry(u, (feature,)) ** 2 / f_k),
    ("A diagonal matrix is inverted entry by entry.",),
)
ENTRY_OF_DIFFERENCE = Rule(
    "entry-of-difference",
    Entry(u - v, (h,)),
    Entry(u, (h,)) - Entry(v, (h,)),
    ("Subtract component by component.",),
)
SQUARED_LENGTH = Rule(
    "squared-length",
    u.T * IDENTITY * u,
    squared_length(u),
    ("A vector's inner product with itself is its squared length.",),
)
INNER_PRODUCT = Rule(
    "inner-product", squared_length(u), u.T * u, ("Write the squared length as an inner product.",)
)
EXPAND_FORM = Rule(
    "expand-form",
    (u - v).T * M * (u - v),
    u.T * M * u - u.T * M * v - v.T * M * u + v.T * M * v,
    ("Expand the quadratic form.",),
)
MERGE_CROSS_TERMS = Rule(
    "merge-cross-terms",
    u.T * M * v + v.T * M * u,
    2 * v.T * M * u,
    ("The cross terms are equal, by symmetry.",),
    symmetric(M),
)
