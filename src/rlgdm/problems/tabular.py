"""Problems and plans from workbooks, folders of CSV files and data frames."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlgdm.errors import InputError, abridged
from rlgdm.files.disk import decoded, read_bytes
from rlgdm.files.tables import csv_files, frames
from rlgdm.files.tables.cells import Context
from rlgdm.files.tables.faults import Faults
from rlgdm.files.tables.grids import Grid
from rlgdm.files.tables.headings import Headings, key_of
from rlgdm.files.tables.names import Names
from rlgdm.files.tables.reader import read_tables, sorted_out, table_named
from rlgdm.files.tables.schema import SETTINGS, Form, PlanForms, Shape
from rlgdm.files.tables.settings import SPELLINGS, Settings
from rlgdm.files.tables.sheets import SHEET_ROWS, Sheet, header_at
from rlgdm.files.tables.writer import pages_of
from rlgdm.records import Record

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


def _summary(sheets: list[Sheet]) -> Settings:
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
    if not stated and _summary(sheets[:1]).stated(DIGEST):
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


def digest(plan: Record) -> str:
    """The same for any order of its rows."""
    [rows, *_] = plan.model_dump(mode="json").values()
    lines = sorted(map(json.dumps, rows.items() if isinstance(rows, dict) else rows))
    return "p" + hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _fit(sheet: Sheet, form: Form, plans: PlanForms) -> float:
    [table] = form.tables.values()
    if table.shape is Shape.GRID:
        return Grid(sheet, table, Context(Names(plans.names)), Faults()).fitness
    headings = Headings(table.name, table.columns)
    return header_at(sheet.load(headings.fit, SHEET_ROWS).filled, headings.fit)[0]


def _plan_sheets(sheets: list[Sheet], plans: PlanForms) -> list[tuple[Form, Sheet]]:
    """By their names or, where there is only one sheet, by its columns."""
    if len(sheets) == 1:
        return [(max(plans.forms, key=lambda form: _fit(sheets[0], form, plans)), sheets[0])]
    titles = {table.title: form for form in plans.forms for table in form.tables.values()}
    found = [
        (form, sheet)
        for title, form in titles.items()
        for sheet in sheets
        if key_of(sheet.name) == key_of(title)
    ]
    if not found:
        raise InputError(f"not a plan: it has no sheet called {' or '.join(titles)}")
    return found


def plan_from_sheets(sheets: list[Sheet], problem: Problem) -> Record:
    """A workbook shows its plan twice. The sheet that was edited counts."""
    summary, plans = _summary(sheets), problem.family.plan_forms(problem, None)
    summary.require_version()
    if (kind := summary.stated("problem")) in FAMILIES and kind != problem.kind:
        raise InputError(f"a plan for a {kind} problem, not a {problem.kind}")
    read = {
        sheet.place: read_tables(
            form, dict.fromkeys(form.tables, sheet), Faults(), names=plans.names, start=plans.start
        )
        for form, sheet in _plan_sheets(sheets, plans)
    }
    versions = {digest(plan): plan for plan in reversed(read.values())}
    if len(versions) > 1:
        versions.pop(summary.stated(DIGEST) or "", None)
    if len(versions) > 1:
        raise InputError(
            f"the sheets {' and '.join(read)} have both been edited, and differ; "
            "delete the one that should not count"
        )
    return versions.popitem()[1]
