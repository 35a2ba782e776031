"""The README's examples are real, and the links of the documentation lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from symbayes.cli import main

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def status_of(command):
    with pytest.raises(SystemExit) as stop:
        main(shlex.split(command, comments=True)[1:])
    return stop.value.code


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for folder in ("homework", "problems"):
        shutil.copytree(ROOT / "derivations" / folder, tmp_path / "derivations" / folder)
    monkeypatch.chdir(tmp_path)


def test_the_report_is_what_the_command_prints(clone, capsys):
    command, report = block("console").removeprefix("$ ").split("\n", 1)
    assert status_of(command) == 1
    assert capsys.readouterr().out == report
    assert re.findall(r"slip.tex:(\d+):\d+: error", report) == ["8"]


@pytest.mark.parametrize("command", re.findall(r"^symbayes .*# .*", README, re.MULTILINE))
def test_each_command_runs(clone, command):
    assert status_of(command) == (1 if "verify" in command else 0)  # One homework has a slip.
    assert all(Path(name).stat().st_size for name in re.findall(r"-o (\S+)", command))


def test_the_python_example_runs(clone):
    names = {}
    exec(block("python"), names)
    assert float(names["risk"]) == pytest.approx(0.249)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_every_link_has_a_target(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
