"""Bytes to and from the disk, with faults that name the file."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from rlgdm.errors import InputError

LARGEST_FILE = 100 * 2**20
STAGED = ".rlgdm-new"  # a folder's new files, while they replace the old
MARK, MARK_PERIOD = 3_141_500, 10_000_000  # in ns; Windows counts in hundreds


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put the file's name before any fault found in it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}", error.faults) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"the file is larger than the limit of {LARGEST_FILE >> 20} MB")
    return content


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text (byte {error.start + 1}); save it as UTF-8") from None


def read_text(path: Path) -> str:
    return decoded(read_bytes(path))


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".rlgdm-{secrets.token_hex(8)}.tmp")


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the inputs."""
    with naming(path):
        if path.exists():
            if any(source.exists() and path.samefile(source) for source in inputs):
                raise InputError("this file is an input; write to another")
            if not path.is_file() or not os.access(path, os.W_OK):
                raise InputError("not a file that can be written")
        probe = _temporary_beside(Path(os.path.realpath(path)))
        probe.touch()
        probe.unlink()


def write_atomically(path: Path, content: str | bytes, like: Path | None = None) -> None:
    """Whatever happens, `path` holds either its old content or all of the new.

    It keeps its permissions, or takes those of `like`.
    """
    require_writable(path)
    target = Path(os.path.realpath(path))
    temporary = _temporary_beside(target)
    with naming(path):
        try:
            with temporary.open("xb") as file:
                if (like or target).exists():
                    shutil.copymode(like or target, temporary)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def mark_untouched(path: Path) -> None:
    """CSV and JSON have no room for a mark, so it goes in the last digits of the file's time."""
    with suppress(OSError):  # unmarked, it is only kept needlessly
        times = path.stat()
        marked = times.st_mtime_ns - (times.st_mtime_ns - MARK) % MARK_PERIOD
        os.utime(path, ns=(times.st_atime_ns, marked))


def is_untouched(path: Path) -> bool:
    """Whether nothing has saved it since it was marked."""
    return path.stat().st_mtime_ns % MARK_PERIOD == MARK


def require_whole_folder(folder: Path) -> None:
    if (folder / STAGED).exists():
        raise InputError(
            f"writing was cut short; move the files in {STAGED} up into the folder, and delete it"
        )


def write_folder(folder: Path, files: Mapping[str, bytes], stale: Iterable[Path]) -> None:
    """Nothing changes until every new file is on the disk. Other files in the folder stay."""
    with naming(folder):
        exists = folder.exists()
        require_whole_folder(folder)
        temporary = _temporary_beside(folder / STAGED if exists else folder.absolute())
        temporary.mkdir()
        try:
            for name, content in files.items():
                write_atomically(temporary / name, content, like=folder / name)
            temporary.rename(folder / STAGED if exists else folder)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)
        if exists:
            for path in stale:
                path.unlink()
            for name in files:
                (folder / STAGED / name).replace(folder / name)
            (folder / STAGED).rmdir()
