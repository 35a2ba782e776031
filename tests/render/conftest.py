import re
import shutil
import subprocess

import pytest

from symbayes.cli import main


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    with pytest.raises(SystemExit) as stop:
        main(["build", "-o", str(folder)])
    assert stop.value.code == 0
    return folder


@pytest.fixture(scope="session")
def pdflatex():
    """Compiles a file beside itself, allows no box 5 pt too large, and gives the PDF's path."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile(path):
        flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        command = ["pdflatex", *flags, "-jobname=by-tex-" + path.stem, path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-1500:]
        excess = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt.*", log)
        assert max(map(float, excess), default=0) <= 5, re.findall("Overfull.*", log)
        return path.with_name(f"by-tex-{path.stem}.pdf")

    return compile
