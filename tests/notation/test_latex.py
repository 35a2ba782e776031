from collections import defaultdict
from itertools import product

import pytest
import sympy as sp

from symbayes.notation.latex import fact_text, latex, latex_pieces, relation_latex
from symbayes.notation.plain import plain
from symbayes.terms import nodes as n
from symbayes.terms import symbols as s
from symbayes.terms.bridge import to_sympy
from symbayes.terms.facts import Has, Relation, Trait
from symbayes.terms.nodes import HALF, ONE, PI, TWO, Label, Sym, ln
from symbayes.terms.symbols import d, i, j, x
from symbayes.terms.walk import subterms
from tests.notation.samples import AWKWARD, FACTS, TERMS, Sigma, a, b, mu, sigma, y


@pytest.mark.parametrize(("item", "expected"), TERMS + FACTS, ids=lambda v: str(v)[:30])
def test_latex_is_the_textbooks(item, expected):
    assert latex(item) == expected


def test_the_samples_hold_every_kind_of_node():
    seen = {type(part) for t, _ in TERMS for part in subterms(t)}
    assert seen == {kind for kind in n.Term.__subclasses__() if kind.__module__ == n.__name__}


def test_pieces_are_the_signed_summands():
    assert latex_pieces(-a + 2 * b - (a + y)) == ("-a", "+ 2 b", r"- \left( a + y \right)")
    assert latex_pieces(-a * b) == ("-a b",)


def test_only_equality_is_printed_as_equality():
    assert [r for r in Relation if "=" in relation_latex(r)] == [Relation.EQUAL]
    assert relation_latex(Relation.SAME_DECISION) == r"\simeq"


def test_terms_with_different_values_never_print_alike():
    def grown(left, right):
        yield from (kind(t) for kind in (n.Neg, ln, n.sqrt) for t in left)
        for p, q in {*product(left, right), *product(right, left)}:
            yield from (n.Add((p, q)), n.Mul((p, q)), n.Div(p, q), n.Pow(p, q))

    leaves = [TWO, PI, a]
    small = [*leaves, *grown(leaves, leaves)]
    printed = defaultdict(set)
    for t in (*small, *grown(small, small)):
        printed[latex(t).replace(" ", "")].add(t)
    assert len(printed) > 5000
    for alike in (terms for terms in printed.values() if len(terms) > 1):
        first, *rest = (complex(to_sympy(t).subs(sp.Symbol("a"), 0.7)) for t in alike)
        assert rest == pytest.approx([first] * len(rest)), alike


def test_an_ill_shaped_term_still_prints():
    assert plain(n.det(x + 1) * (x * x)) == "|x + 1| x x"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (-HALF * (x - mu).T * Sigma.inv * (x - mu), "−½ (x − μᵢ)ᵀ Σᵢ⁻¹ (x − μᵢ)"),
        (d / 2 * ln(2 * PI) + ln(n.det(Sigma)), "(d/2) ln 2π + ln |Σᵢ|"),
        (n.call("norm", x - mu) ** 2 / (2 * sigma**2), "‖x − μᵢ‖²/(2σ²)"),
        ((a + b) / (a * b), "(a + b)/(a b)"),
        (a / (b / y), "a/(b/y)"),
        (a / b * y, "(a/b) y"),
        (ln(a / b), "ln (a/b)"),
        (n.sqrt(2 * PI) * n.sqrt(a**2), "√(2π) √(a²)"),
        (a ** (d / 2) * a ** (b * y), "a^(d/2) a^(b y)"),
        (Sym("a", (n.Index("C"),)) ** 2, "a_C²"),
        (n.Sum(j, s.loss(i, j) * s.posterior(j, x)), "∑ⱼ₌₁ᶜ λ(αᵢ | ωⱼ) P(ωⱼ | x)"),
        (n.Matrix(((ONE, a), (-b, TWO))), "[1, a; −b, 2]"),
        (Label(AWKWARD), AWKWARD),
        (("Since ", Has(sigma, Trait.POSITIVE), ", drop ", sigma**2, "."), "Since σ > 0, drop σ²."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unicode_reads_on_one_line(item, expected):
    assert plain(item) == expected


def test_no_latex_is_left_in_unicode():
    assert not [plain(item) for item, _ in TERMS + FACTS if "\\" in plain(item)]


def test_a_fact_in_words_keeps_its_terms_as_slots():
    fact = Has(Sigma, Trait.POSITIVE_DEFINITE)
    assert fact_text(fact) == (Sigma, " is symmetric positive definite")
