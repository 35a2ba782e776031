import os

import pytest

from symbayes.marking.finding import find
from symbayes.marking.running import prepare
from symbayes.marking.workers import Pool
from tests.marking.samples import RIGHT, WHOLE


def names(files):
    return [file.path.replace(os.sep, "/") for file in files]


def test_a_folder_is_searched_in_a_person_s_order(folder):
    wanted = ["c/Émile/a b.Rmd", "c/hw2.md", "c/HW10.TEX", "c/zoe/deep/n.ipynb"]
    passed_over = ["c/.ipynb_checkpoints/n.ipynb", "c/__MACOSX/a.tex", "c/._hw2.md", "c/a.png"]
    folder(dict.fromkeys(wanted + passed_over, ""))
    assert names(find(["c"])) == wanted


def test_named_files_keep_their_order_and_come_once(folder):
    folder({"b.md": "", "a.md": "", "notes.txt": ""})
    assert names(find(["notes.txt", "b.md", ".", "missing.tex"])) == [
        *("notes.txt", "b.md", "a.md", "missing.tex")
    ]


def test_an_empty_folder_is_an_error(folder):
    folder({"c/scan.png": ""})
    (found,) = find(["c"])
    assert "has no LaTeX" in found.error


@pytest.mark.skipif(os.name == "nt", reason="links and pipes need POSIX")
def test_links_stay_inside_and_pipes_are_not_opened(folder):
    folder({"c/a.md": "", "key.md": ""})
    os.symlink("../key.md", "c/b.md")
    os.symlink(".", "c/again")
    os.mkfifo("c/pipe.md")
    inside, outside, pipe = find(["c"])
    assert (inside.error, "links outside" in outside.error, "pipe" in pipe.error) == (
        "",
        True,
        True,
    )
    assert not find(["c"], allow_outside=True)[1].error


def test_parts_are_left_out_but_no_submission_hides_another(folder):
    folder(
        {
            "c/ada/main.tex": WHOLE % r"\input{macros}\input{q/one}\input{whole}\input{../bo/hw}",
            "c/ada/macros.tex": r"\newcommand{\T}{^\top}",
            "c/ada/q/one.tex": RIGHT,
            "c/ada/unused.tex": RIGHT,
            "c/ada/whole.tex": WHOLE % RIGHT,
            "c/bo/hw.tex": RIGHT,
            "c/cy/empty.tex": "",
            "c/di/a.tex": RIGHT + r"\input{b}",
            "c/di/b.tex": RIGHT + r"\input{a}",
        }
    )
    with Pool(1) as pool:
        assert [os.path.basename(part) for part in prepare(["c"], pool).parts] == [
            *("macros.tex", "one.tex")
        ]
        assert len(prepare(["c", "c/ada/q/one.tex"], pool).files) == 8
