"""Writing a problem: as JSON, as a workbook, or as a folder of CSV files."""

import zipfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from rlgdm.errors import InputError
from rlgdm.files.disk import naming, require_writable, write_atomically, write_folder
from rlgdm.files.documents import VERSION, json_of
from rlgdm.files.tables import csv_files
from rlgdm.files.tables.reader import table_named
from rlgdm.files.tables.reference import guide
from rlgdm.files.tables.sheets import Page, require_readable
from rlgdm.files.tables.writer import pages_of

from .family import Problem


def is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


def require_problem_path(path: Path) -> None:
    if not is_folder(path):
        if path.suffix.lower() not in (".json", ".xlsx"):
            raise InputError(
                f"{path}: the extension chooses the format, and must be .json or .xlsx, "
                "or none for a folder of CSV files"
            )
        require_writable(path)


def kept_aside(path: Path) -> Path:
    """Copy a file that is about to be replaced. Returns the copy's name."""
    names = (path.with_stem(f"{path.stem} (earlier {number})") for number in count(1))
    kept = next(name for name in names if not name.exists())
    with naming(path):
        content = path.read_bytes()
    write_atomically(kept, content, like=path)
    return kept


def write_workbook(path: Path, pages: Sequence[Page], picture: bytes | None = None) -> Path | None:
    """A workbook that someone has saved there is kept beside the new one. Returns its new name."""
    from rlgdm.files.tables.workbook_writer import UNTOUCHED, workbook_of

    content = workbook_of(pages, picture)
    with naming(path):
        saved = zipfile.is_zipfile(path) and not path.read_bytes().endswith(UNTOUCHED)
    kept = kept_aside(path) if saved else None
    write_atomically(path, content)
    return kept


def write_problem(problem: Problem, path: Path) -> Path | None:
    """Returns as `write_workbook` does."""
    require_problem_path(path)
    stamp, form = {"problem": problem.kind}, problem.family.form
    if not is_folder(path) and path.suffix.lower() == ".json":
        write_atomically(path, json_of(stamp | problem.model_dump(mode="json", exclude_none=True)))
        return None
    with naming(path):
        pages = [*pages_of(form, problem, stamp | {"version": VERSION}), guide(form)]
        require_readable(pages)
        present = csv_files.files_in(path) if path.is_dir() else []
    if not is_folder(path):
        return write_workbook(path, pages)
    files = {csv_files.file_name(page): csv_files.csv_of(page) for page in pages}
    stale = [each for each in present if each.name not in files and table_named(each.stem, form)]
    write_folder(path, files, stale)
    return None
