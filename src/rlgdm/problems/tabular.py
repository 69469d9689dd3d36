"""Problems from workbooks, folders of CSV files and data frames."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlgdm.errors import InputError, abridged
from rlgdm.files.disk import decoded, read_bytes
from rlgdm.files.tables import csv_files, frames
from rlgdm.files.tables.faults import Faults
from rlgdm.files.tables.reader import read_tables, sorted_out, table_named
from rlgdm.files.tables.schema import SETTINGS, Shape
from rlgdm.files.tables.settings import SPELLINGS, Settings
from rlgdm.files.tables.sheets import Sheet
from rlgdm.files.tables.writer import pages_of

from . import FAMILIES, family_named
from .family import AnyFamily, Problem

SUMMARY, DIGEST = "Summary", "check code"  # a plan workbook's first sheet, and a row of it
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def opened(path: Path) -> str | list[Sheet]:
    """A file's text, or the sheets of a workbook or a folder."""
    if path.is_dir():
        return csv_files.sheets_in(path)
    content = read_bytes(path)
    if content.startswith(OLD_EXCEL):
        raise InputError("an old .xls workbook, or one with a password; save it as a plain .xlsx")
    if content.startswith(ZIP):
        if b"application/vnd.oasis.opendocument" in content[:100]:
            raise InputError("an OpenDocument file; save it as .xlsx")
        from rlgdm.files.tables.workbooks import Workbook  # openpyxl is slow to load

        return Workbook(content).sheets()
    return decoded(content)


def summary_in(sheets: list[Sheet]) -> Settings:
    return Settings(next((each for each in sheets if each.name == SUMMARY), None))


def _family_of(sheets: list[Sheet], settings: Settings) -> AnyFamily:
    if kind := settings.stated("problem"):
        return family_named(kind)

    def matches(family: AnyFamily) -> int:
        return len({table_named(sheet.name, family.form) for sheet in sheets} - {None, SETTINGS})

    family = max(FAMILIES.values(), key=matches)
    if not matches(family):
        names = ", ".join(abridged([sheet.place for sheet in sheets]))
        raise InputError(
            f"no table is called Customers, Staff or Jobs (found {names}); "
            "`rlgdm example KIND file.xlsx` writes a template"
        )
    return family


def _problem(
    family: AnyFamily,
    sheets: Mapping[str, Sheet],
    settings: Settings,
    faults: Faults,
    given: Mapping[str, Any] | None = None,
) -> Problem:
    problem = read_tables(family.form, sheets, faults, settings=settings, given=given)
    assert isinstance(problem, Problem)
    problem._notes = tuple(faults.notes)
    return problem


def problem_from_sheets(sheets: list[Sheet]) -> Problem:
    any_form = next(iter(FAMILIES.values())).form
    stated = next((each for each in sheets if table_named(each.name, any_form) == SETTINGS), None)
    if not stated and summary_in(sheets[:1]).stated(DIGEST):
        raise InputError("this is a plan, not a problem")
    settings, faults = Settings(stated), Faults()
    settings.require_version()
    family = _family_of(sheets, settings)
    return _problem(family, sorted_out(family.form, sheets, faults), settings, faults)


def problem_from_frames(kind: str, parts: Mapping[str, Any]) -> Problem:
    family, sheets, values, given = FAMILIES[kind], {}, [], {}
    form = family.form
    for name, part in parts.items():
        table = form.tables.get(name)
        if table is None:
            if name not in (known := [each.name for each in (*form.settings, *SPELLINGS)]):
                raise InputError(f"{name} is none of {', '.join([*form.tables, *known])}")
            values.append((name, part))
        elif table.shape is Shape.RECORD and isinstance(part, Mapping):
            sheets[name] = frames.sheet_of(name, [part])
        elif frames.is_table(part):
            sheets[name] = frames.sheet_of(name, part, table.shape is Shape.GRID)
        else:
            given[name] = part.tolist() if hasattr(part, "tolist") else part
    return _problem(family, sheets, Settings(frames.settings_sheet(values)), Faults(), given)


def frames_of(problem: Problem) -> dict[str, Any]:
    form = problem.family.form
    settings, *pages = pages_of(form, problem, {"problem": problem.kind})
    known = {column.name for column in form.settings}
    parts = {name: value for name, value, _ in settings.rows if name in known and value is not None}
    return parts | {
        str(table_named(page.name, form)): page.records() for page in pages if page.rows
    }
