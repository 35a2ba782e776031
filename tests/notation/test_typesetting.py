"""Whatever is printed, in any notation, is set by pandoc and by pdflatex."""

import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pypandoc
import pytest

from symbayes.notation.glossary import glossary
from symbayes.notation.latex import latex, relation_latex
from symbayes.notation.tables import NAMES, load_notation
from symbayes.terms import symbols as s
from symbayes.terms.facts import Has, Relation, Trait
from symbayes.terms.nodes import Label
from tests.notation.samples import AWKWARD, FACTS, TERMS, A

PANDOC = Path(pypandoc.__file__).parent / "files" / "pandoc"
OFFICE = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


@pytest.fixture(scope="module")
def formulas():
    items = [item for item, _ in TERMS + FACTS] + [Has(A, trait) for trait in Trait]
    items.append(s.prior(Label(AWKWARD)))
    found = [relation_latex(relation) for relation in Relation]
    for notation in map(load_notation, NAMES):
        found += [latex(item, notation) for item in items]
        found += [symbols for symbols, _ in glossary(notation)]
    return sorted(set(found))


def displayed(formulas):
    return "\n\n".join(rf"\[ {formula} \]" for formula in formulas)


def pandoc(formulas, *options):
    command = [PANDOC, "--from=latex", "--fail-if-warnings", *options]
    done = subprocess.run(command, input=displayed(formulas).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def equations(formulas, folder):
    pandoc(formulas, "-o", folder / "all.docx")
    with zipfile.ZipFile(folder / "all.docx") as docx:
        return list(ElementTree.fromstring(docx.read("word/document.xml")).iter(f"{OFFICE}oMath"))


def test_no_bare_bar_can_end_a_markdown_cell(formulas):
    assert not [formula for formula in formulas if "|" in formula]


def test_typst_sets_it(formulas):
    import typst

    assert typst.compile(pandoc(formulas, "--to=typst")).startswith(b"%PDF")


def test_each_formula_becomes_an_office_equation(formulas, tmp_path):
    assert len(equations(formulas, tmp_path)) == len(formulas)


def test_a_label_comes_out_as_typed(tmp_path):
    (equation,) = equations([latex(Label(AWKWARD))], tmp_path)
    assert "".join(equation.itertext()).replace("\N{ZERO WIDTH SPACE}", "") == AWKWARD


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_needs_only_amsmath_and_amssymb(formulas, tmp_path):
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    source = "\n".join((head, displayed(formulas), r"\end{document}"))
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
