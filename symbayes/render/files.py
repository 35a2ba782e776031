"""Writing files so that a failed run leaves the earlier ones whole."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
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


def make_folder(path: Path) -> None:
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write each file beside its place, and move them in only once all are written.

    The first file's folder must exist. Those of the others, such as its figures, are made.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            data = content.encode(errors="replace") if isinstance(content, str) else content
            with _writing(path):
                if drafts:
                    path.parent.mkdir(parents=True, exist_ok=True)
                if path.exists() and not os.access(path, os.W_OK):
                    raise OSError(errno.EACCES, os.strerror(errno.EACCES))
                if path.exists() and not path.is_file():
                    path.write_bytes(data)  # A pipe or a device is written to, never replaced.
                    continue
                place = Path(os.path.realpath(path))
                draft = drafts[place] = place.with_name(f".{os.urandom(8).hex()}.part")
                draft.write_bytes(data)
                if place.exists():
                    shutil.copymode(place, draft)
        for place, draft in drafts.items():
            with _writing(place):
                draft.replace(place)
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
