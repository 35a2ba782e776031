"""LaTeX mathematics in other languages, through the pandoc that pypandoc-binary bundles."""

import io
import json
import os
import re
import subprocess
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from symbayes.errors import InputError

OMML = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_SCALED = re.compile(r"#scale\(x: (\d+)%, y: \d+%\)\[\\?(.)\]")


def run(source: str, *arguments: str) -> bytes:
    """Pandoc's output. It is the bundled one, whatever else is installed, and it reads no file."""
    package = find_spec("pypandoc")
    assert package and package.origin
    program = Path(package.origin).parent / "files" / "pandoc"
    done = subprocess.run(
        [program, "--sandbox", "--fail-if-warnings", "--wrap=none", "--output=-", *arguments],
        input=source.encode(errors="replace"),
        capture_output=True,
        env=os.environ | {"SOURCE_DATE_EPOCH": "315532800"},  # The first day that a zip can name.
    )
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise InputError(f"a formula cannot be set in this format: {cause[:300]}")
    return done.stdout


def _converted(formulas: Sequence[str], *arguments: str) -> bytes:
    """One paragraph for each formula."""
    blocks = [
        {"t": "Para", "c": [{"t": "Math", "c": [{"t": "DisplayMath"}, formula]}]}
        for formula in formulas
    ]
    tree = {"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks}
    return run(json.dumps(tree), "--from=json", *arguments)


def _stretched(found: re.Match[str]) -> str:
    kind = "opening" if found[2] in "([{" else "closing"
    return rf'class("{kind}", stretch(\{found[2]}, size: #{int(found[1]) / 100}em))'


def typst(formulas: Sequence[str]) -> list[str]:
    """Each formula in Typst's language, without the dollars round it."""
    if not formulas:
        return []
    source = _converted(formulas, "--to=typst").decode().replace("\r\n", "\n")
    # Pandoc stretches a big bracket both ways, and takes no room for it.
    source = _SCALED.sub(_stretched, source)
    # Typst puts its own spaces round words.
    source = re.sub(r'upright\(" ?(\w[\w ]*\w) ?"\)', r'upright("\1")', source)
    return [formula.strip()[1:-1].strip() for formula in source.strip().split("\n\n")]


def mathml(formulas: Sequence[str]) -> list[str]:
    """Each formula as a <math> element in display style."""
    source = _converted(formulas, "--to=html", "--mathml").decode() if formulas else ""
    # A sign with nothing before it comes out as a name, and so is given no space.
    source = re.sub(r"<mi>([+−×⋅])</mi>", r"<mo>\1</mo>", source)
    return re.findall(r"<math.*?</math>", source, re.S)


def omml(formulas: Sequence[str]) -> list[str]:
    """What is inside each formula's m:oMath element, as Office writes it."""
    with zipfile.ZipFile(io.BytesIO(_converted(formulas, "--to=docx"))) as package:
        source = package.read("word/document.xml").decode()
    return re.findall(r"<m:oMath>(.*?)</m:oMath>", source, re.S)
