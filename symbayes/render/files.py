"""Writing files so that a failed run leaves the earlier ones whole."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from symbayes.errors import InputError


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: cannot be written: its folder does not exist") from None
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path}: cannot be written: a file stands where a folder must") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {str(error.strerror).lower()}") from None


def _put(path: Path, content: bytes | Iterable[str]) -> None:
    """Text is UTF-8, and may come in chunks."""
    with path.open("wb") as file:
        for chunk in (content,) if isinstance(content, str | bytes) else content:
            file.write(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)


def make_folder(path: Path) -> None:
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


def write_files(files: Mapping[Path, bytes | Iterable[str]]) -> None:
    """Write each file beside its place, and move them in only once all are written.

    The first file's folder must exist. Those of the others, such as its figures, are made.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            with _writing(path):
                if drafts:
                    path.parent.mkdir(parents=True, exist_ok=True)
                if path.exists() and not os.access(path, os.W_OK):
                    raise OSError(errno.EACCES, os.strerror(errno.EACCES))
                if path.exists() and not path.is_file():
                    _put(path, content)  # A pipe or a device is written to, never replaced.
                    continue
                place = Path(os.path.realpath(path))
                draft = drafts[place] = place.with_name(f".{os.urandom(8).hex()}.part")
                _put(draft, content)
                if place.exists():
                    shutil.copymode(place, draft)
        for place, draft in drafts.items():
            with _writing(place):
                draft.replace(place)
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
