"""A plan from a workbook or a CSV file. A workbook shows it twice, and the edited sheet counts."""

import hashlib
import json

from rlgdm.errors import InputError
from rlgdm.files.tables.cells import Context, as_text
from rlgdm.files.tables.faults import Faults
from rlgdm.files.tables.grids import Grid
from rlgdm.files.tables.headings import IGNORED, Headings, key_of
from rlgdm.files.tables.names import Names
from rlgdm.files.tables.reader import read_tables
from rlgdm.files.tables.schema import SETTINGS, Form, PlanForms, Shape
from rlgdm.files.tables.sheets import SHEET_ROWS, Sheet, header_at
from rlgdm.records import Record

from . import FAMILIES
from .family import Problem
from .tabular import DIGEST, SUMMARY, summary_in

KEPT_DIGITS = 12  # a spreadsheet saves only 15


def _rounded(number: str) -> str:
    return f"{float(number):.{KEPT_DIGITS}g}"


def digest(plan: Record) -> str:
    """The same for any order of its rows."""
    dumped = json.loads(plan.model_dump_json(), parse_float=_rounded, parse_int=_rounded)
    [rows, *_] = dumped.values()
    lines = sorted(map(json.dumps, rows.items() if isinstance(rows, dict) else rows))
    return "p" + hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _fit(sheet: Sheet, form: Form, plans: PlanForms) -> float:
    """0 unless it has every column that the form needs."""
    [table] = form.tables.values()
    if table.shape is Shape.GRID:
        grid = Grid(sheet, table, Context(Names(plans.names)), Faults())
        return grid.fitness * grid.is_headed_by_days(dated=plans.start is not None)
    headings = Headings(table.name, table.columns)
    rows = sheet.load(headings.fit, SHEET_ROWS).filled
    fit, top = header_at(rows, headings.fit)
    meanings = (headings.plain(as_text(cell)) for cell in rows[top].cells.values()) if fit else ()
    present = {meaning.column.name for meaning in meanings if meaning}
    return fit * (present >= set(_needed(form)))


def _needed(form: Form) -> list[str]:
    [table] = form.tables.values()
    return [each.name for each in table.columns if each.required and not each.hint.optional]


def _layouts(plans: PlanForms) -> str:
    grids = (next(iter(form.tables.values())).shape is Shape.GRID for form in plans.forms)
    return "; or ".join(
        "a column for each day" if grid else f"the columns {', '.join(_needed(form))}"
        for form, grid in zip(plans.forms, grids, strict=True)
    )


def _plan_sheets(sheets: list[Sheet], plans: PlanForms) -> list[tuple[Form, Sheet]]:
    """By their names or else by their columns, so that a renamed or copied sheet still counts."""
    titles = {key_of(table.title): form for form in plans.forms for table in form.tables.values()}
    if any(key_of(sheet.name) == SETTINGS for sheet in sheets):
        raise InputError("this is a problem, not a plan")
    found = []
    for sheet in sheets:
        if len(sheets) > 1 and (form := titles.get(key_of(sheet.name))):
            found += [(form, sheet)] * (not sheet.name.startswith(IGNORED))
        elif len(sheets) == 1 or not (sheet.name == SUMMARY or sheet.name.startswith(IGNORED)):
            fits = [_fit(sheet, form, plans) for form in plans.forms]
            found += [(plans.forms[fits.index(max(fits))], sheet)] * any(fits)
    if not found:
        raise InputError(f"not a plan, which needs {_layouts(plans)}")
    return sorted(found, key=lambda each: plans.forms.index(each[0]))


def plan_from_sheets(sheets: list[Sheet], problem: Problem) -> tuple[Record, list[str]]:
    """With notes on what was read."""
    summary, plans = summary_in(sheets), problem.family.plan_forms(problem, None)
    summary.require_version()
    if (kind := summary.stated("problem")) in FAMILIES and kind != problem.kind:
        raise InputError(f"a plan for a {kind} problem, not a {problem.kind}")
    written, versions = summary.stated(DIGEST), dict[str, tuple[str, Record, list[str]]]()
    for form, sheet in _plan_sheets(sheets, plans):
        tables, faults = dict.fromkeys(form.tables, sheet), Faults(of_a_plan=True)
        plan = read_tables(form, tables, faults, names=plans.names, start=plans.start)
        versions.setdefault(digest(plan), (sheet.place, plan, faults.notes))
    edited = [version for code, version in versions.items() if code != written]
    if len(edited) > 1:
        names = " and ".join(name for name, _, _ in edited)
        both = "have each been edited, and differ" if written else "hold different plans"
        raise InputError(f"the sheets {names} {both}; delete any that should not count")
    [(name, plan, notes)] = edited or versions.values()
    if written:
        notes.append(f"read the edits in {name}" if edited else "the plan is as rlgdm wrote it")
    return plan, notes
