import re
import string
import subprocess
import sys
from pathlib import Path

import pytest

from symbayes.errors import InputError
from symbayes.notation.glossary import glossary
from symbayes.notation.latex import latex
from symbayes.notation.tables import DHS, NAMES, load_notation
from symbayes.terms import nodes as n
from symbayes.terms import symbols as s
from symbayes.terms.nodes import ONE, TWO, ZERO, Sym
from symbayes.terms.symbols import c, d, i, j, k, x


@pytest.fixture
def own(tmp_path):
    def load(content):
        path = tmp_path / "course.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_notation(path)

    return load


@pytest.mark.parametrize(
    ("term", "bishop", "esl", "cs189"),
    [
        (s.prior(i), r"p(\mathcal{C}_k)", r"\pi_k", r"\pi_C"),
        (s.likelihood(x, i), r"p(\mathbf{x} \mid \mathcal{C}_k)", "f_k(x)", "f_C(x)"),
        (
            s.posterior(i, x),
            r"p(\mathcal{C}_k \mid \mathbf{x})",
            r"\Pr(G = k \mid X = x)",
            r"P(Y = C \mid X = x)",
        ),
        (s.score(i, x), r"a_k(\mathbf{x})", r"\delta_k(x)", "Q_C(x)"),
        (s.loss(ONE, TWO), "L_{21}", "L(2, 1)", "L(1, 2)"),  # Decide 1 when the truth is 2.
        (s.loss(s.rule(x), j), r"L_{j,\hat{y}(\mathbf{x})}", r"L(\ell, \hat{G}(x))", "L(r(x), D)"),
        (d * n.ln(c), r"D \ln K", r"p \log K", r"d \ln c"),
        (x.T, r"\mathbf{x}^{\mathrm{T}}", "x^T", r"x^\top"),
        (n.Entry(s.mean(i), (k,)), r"\mu_{ki}", r"\mu_{kj}", r"\mu_{Ci}"),
        (Sym("w", (i, ZERO)), "w_{k0}", r"\beta_{k0}", r"\alpha_C"),
        (n.delta(i, j), "I_{kj}", r"I(k = \ell)", r"\delta_{CD}"),
        (
            Sym("p") * Sym(r"\pi", (ONE,)),
            r"p \pi_1",
            r"\tilde{p} \tilde{\pi}_1",
            r"p \tilde{\pi}_1",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_notation_follows_its_source(term, bishop, esl, cs189):
    assert [latex(term, load_notation(name)) for name in NAMES[1:]] == [bishop, esl, cs189]


@pytest.mark.parametrize(
    "content",
    [
        *(f"base = '{name}'" for name in NAMES),
        "dimension = 'n'",
        "base = 'esl'\nclass_index = 'j'\nmean = 'm'",
        "class = 'w_#k'\nprior = 'q_#k'",
    ],
)
def test_different_symbols_never_look_alike(own, content):
    notation = own(content)
    greek = [f"\\{name}" for name in ("alpha", "beta", "delta", "mu", "pi", "sigma")]
    letters = [*string.ascii_letters, *greek, r"\hat{y}", r"\hat{G}"]
    letters += [rf"\tilde{{{letter}}}" for letter in letters]
    uses = [((), ()), ((ONE,), ()), ((ONE,), (x,)), ((), (x,)), ((ONE, ZERO), ())]
    terms = [Sym(letter, indices, args) for letter in letters for indices, args in uses]
    terms += [s.prior(ONE), s.likelihood(x, ONE), s.loss(ZERO, ONE), s.loss(ONE, ZERO)]
    printed = [latex(t, notation) for t in terms]
    assert sorted({text for text in printed if printed.count(text) > 1}) == []


def test_a_file_changes_single_symbols_of_its_base(own):
    notation = own("base = 'bishop'\ndimension = 'n'\ntranspose = 't'")
    assert latex(d * x.T * x + c, notation) == r"n \mathbf{x}^t \mathbf{x} + K"


def test_the_sample_count_gives_way_to_the_dimension(own):
    assert latex(d / Sym("n"), own("dimension = 'n'")) == r"\frac{n}{N}"


def test_a_new_class_letter_reaches_every_probability(own):
    notation = own("class = 'H_#k'\nloss = 'C_{#a#k}'\nbold_vectors = false")
    risk = s.loss(ONE, TWO) * s.posterior(TWO, x)
    assert latex(risk, notation) == r"C_{12} P(H_2 \mid x)"


CLEAN = "base = 'esl'\nmean = '\\nu'\nbold_vectors = true\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("# café\n" + CLEAN).encode("cp1252"),
        "BASE = 'ESL'\nMean = '$\\nu$'\nBold-Vectors = True",
        'base = "esl"\nmean = "ν"\nbold_vectors = "true"',
    ],
)
def test_a_file_may_be_saved_in_any_usual_way(own, content):
    assert latex(s.mean(i), own(content)) == r"\boldsymbol{\nu}_k"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dimenson = 'n'", "unknown key 'dimenson'. Did you mean 'dimension'?"),
        ("[symbols]", "unknown key 'symbols'"),
        ("base = 'bishup'", "Did you mean 'bishop'?"),
        ("dimension = n", "not valid TOML"),
        ('mean = "\\mu"', "single quotes"),
        ('transpose = "\\top"', "single quotes"),
        ("dimension = 3", "must be text in quotes"),
        ("dimension = ''", "cannot be empty"),
        ("bold_vectors = 'maybe'", "true or false"),
        ("mean = '\\nuu'", "Did you mean '\\nu'?"),
        ("mean = '\\input{notes}'", "uses \\input"),
        ("mean = '\\hat{m'", "unmatched {"),
        ("mean = 'm_'", "nothing after _"),
        ("mean = 'm%'", "cannot hold the character '%'"),
        ("loss = 'L_#k'", "must hold #a and #k"),
        ("class = '#class'", "must hold #k"),
        ("class_count = 'q'", "'class_count' and 'dimension' would look alike"),
        ("Dimension = 'r'", "set twice"),
    ],
)
def test_a_broken_file_names_its_line(own, line, cause):
    first = "score = 'h'" if line.startswith("dimension") else "dimension = 'q'"
    with pytest.raises(InputError, match=rf"course\.toml:3: .*{re.escape(cause)}"):
        own(f"# Our course\n{first}\n{line}\n")


def test_an_unknown_name_or_a_missing_file_is_one_clear_line(tmp_path):
    assert load_notation("Bishop") is load_notation("bishop")
    with pytest.raises(InputError, match="Did you mean 'cs189'"):
        load_notation("cs198")
    with pytest.raises(InputError, match=r"gone\.toml: cannot read"):
        load_notation(tmp_path / "gone.toml")


@pytest.mark.parametrize(
    ("name", "first"),
    [("dhs", "action"), ("bishop", "true class"), ("esl", "true class"), ("cs189", "action")],
)
def test_the_glossary_gives_the_order_of_the_loss(name, first):
    assert any(f"the {first} comes first" in words for _, words in glossary(load_notation(name)))


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "notations.md").read_text(encoding="utf-8")
    assert [key for key in DHS.table if f"`{key}`" not in manual] == []


def test_printing_imports_nothing_heavy():
    code = "import sys, symbayes.notation.plain; print({'sympy', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
