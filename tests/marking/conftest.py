import pytest

from symbayes.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files below the working folder, which is a fresh one."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def run(capsys):
    """The exit status, output and errors of a command."""

    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, *capsys.readouterr()

    return command
