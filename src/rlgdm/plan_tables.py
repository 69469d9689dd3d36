"""A result as tables: its assignments, and the whole workbook."""

from pathlib import Path
from typing import Any

from . import drawing
from .errors import InputError
from .files.disk import naming
from .files.documents import VERSION
from .files.tables.sheets import Heading, Page, require_readable
from .files.tables.writer import pages_of
from .files.views import Grid, Share, Table, Worded
from .problems.tabular import DIGEST, SUMMARY
from .problems.tabular_plans import digest
from .problems.writing import write_workbook
from .results import Result

PICTURED_ROWS = 2_000  # past this, a workbook is not kept waiting for its picture


def plan_pages(result: Result[Any], count: int | None = None) -> list[Page]:
    forms, names, start = result.data.family.plan_forms(result.data, result.report)
    return [
        page for form in forms[:count] for page in pages_of(form, result.plan, None, names, start)
    ]


def rows(result: Result[Any]) -> list[dict[str, Any]]:
    return plan_pages(result, 1)[0].records()


def _summary(result: Result[Any], editable: list[Page]) -> Page:
    sheets = " or ".join(page.name for page in editable)
    advice = f"Edit {sheets}{', but only one' * (len(editable) > 1)}. Then run rlgdm check."
    parts = [(f"of which {kind}", cost) for kind, cost in result.costs.items()]
    costs = [("cost", result.cost), *parts, ("no plan costs less than", result.lower_bound or None)]
    lines: list[list[Any]] = [
        ["status", drawing.standing(result)],
        *(
            [name, round(cost, 2 if abs(cost) >= 10 else 6)]
            for name, cost in costs
            if cost is not None
        ),
        ["broken rules", len(result.violations)],
        ["to change the plan", f"{advice} Figures in this workbook do not follow an edit."],
        ["problem", result.problem],
        ["version", VERSION],
        [DIGEST, digest(result.plan)],
    ]
    headings = [Heading("plan"), Heading("value")]
    return Page(SUMMARY, headings, lines, locked=True, filters=False)


def _for_reading(table: Table) -> Page:
    """One of the report's tables."""

    def plain(entry: object) -> object:
        if isinstance(entry, Share | Worded):
            return entry.value if isinstance(entry, Share) else entry.text
        return round(entry, 2) if isinstance(entry, float) else entry

    filled = {name: entry for row in table.rows for name, entry in row.items() if entry}
    labels = [name for name in table.rows[0] if name in filled]
    headings = [Heading(n, format="0%" if isinstance(filled[n], Share) else None) for n in labels]
    lines = [
        [plain(row.get(name)) if row.get(name) != "" else None for name in labels]
        for row in table.rows
    ]
    return Page(table.title, headings, lines, locked=True)


def write_plan_workbook(result: Result[Any], path: Path) -> Path | None:
    with naming(path):
        listed, *views = plan_pages(result)
        require_readable([listed])
    taken = {page.name for page in (listed, *views)}
    try:
        require_readable([listed, *views])
    except InputError:
        views = []  # a view is a convenience, and the list says the same
    editable = [*views, listed]
    pages = [_summary(result, editable), *editable]
    if faults := list(dict.fromkeys([*result.reasons, *result.violations])):
        pages.append(Page("Broken rules", [Heading("rule")], [[f] for f in faults], locked=True))
    if not result.data.family.view:
        return write_workbook(path, pages)
    view = drawing.view_of(result)
    pages += [
        _for_reading(table) for table in view.tables if table.rows and table.title not in taken
    ]
    pictured = not isinstance(view.picture, Grid) and len(listed.rows) <= PICTURED_ROWS
    return write_workbook(path, pages, drawing.picture(result, "png") if pictured else None)
