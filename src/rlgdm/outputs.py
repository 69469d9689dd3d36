"""Writing a result, in the format that a path's extension names."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import drawing
from .engine.result import ACCOUNT, ALTERNATIVES, REPORT
from .errors import InputError
from .files.disk import (
    is_untouched,
    mark_untouched,
    naming,
    read_bytes,
    require_writable,
    write_atomically,
)
from .files.documents import json_of
from .files.tables import csv_files
from .files.tables.reader import table_like, table_named
from .files.tables.sheets import require_readable
from .files.tables.writer import pages_of
from .plan_tables import plan_pages, write_plan_workbook
from .problems import FAMILIES
from .problems.family import Problem
from .problems.reading import problem_in
from .problems.writing import kept_aside
from .results import Result

EDITABLE = (".json", ".xlsx", ".csv", ".geojson")
SUFFIXES = (*EDITABLE, ".html", ".png", ".svg")


def _is_own_csv(path: Path, problem: Problem) -> bool:
    """Whether it starts as a plan that rlgdm wrote does."""
    [page] = pages_of(problem.family.plan_forms(problem, None).forms[0], problem.family.plan())
    page.headings = page.headings[:2]
    return read_bytes(path).startswith(csv_files.csv_of(page).rstrip())


def _holds_a_problem(path: Path, problem: Problem) -> bool:
    """Even one with a fault, or one table of one."""
    if (suffix := path.suffix.lower()) == ".csv":
        return bool(table_named(path.stem, problem.family.form)) and not _is_own_csv(path, problem)
    if suffix == ".json":
        keys = set(re.findall(rb'"(\w+)"\s*:', read_bytes(path)))
        tables = (table for family in FAMILIES.values() for table in family.form.tables.values())
        required = (table.name for table in tables if table.required)
        return b"status" not in keys and any(name.encode() in keys for name in required)
    return suffix == ".xlsx" and problem_in(path) is not None


def require_output(problem: Problem, path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse now what could not be written after a search."""
    family, suffix, source = problem.family, path.suffix.lower(), problem._source
    with naming(path):
        if suffix not in SUFFIXES:
            raise InputError(f"the extension chooses the format, and must be {', '.join(SUFFIXES)}")
        if suffix in (".png", ".svg") and not family.view:
            raise InputError(f"there is no picture of a {problem.kind} plan")
        if suffix == ".geojson":
            if not family.geojson:
                raise InputError("only a network can be written as GeoJSON")
            family.geojson(problem, family.plan(), None)
        beside = source and source.is_dir() and path.resolve().parent == source.resolve()
        tabled = table_named(path.stem, family.form) or table_like(path.stem, family.form)
        if beside and tabled and suffix in csv_files.SUFFIXES:
            raise InputError("it would be read as a table of the problem; write to another file")
    require_writable(path, [*inputs, *filter(None, [source])])
    with naming(path):
        if path.exists() and _holds_a_problem(path, problem):
            raise InputError("holds a problem; write the plan to another file")


def _content(result: Result[Any], suffix: str) -> str | bytes:
    if suffix == "json":
        account = {key: getattr(result, key) for key in ACCOUNT}
        if result.report:
            account[REPORT] = result.report.model_dump()
        if result.alternatives:
            account[ALTERNATIVES] = [each.model_dump() for each in result.alternatives]
        return json_of(account | result.plan.model_dump())
    if suffix == "csv":
        require_readable(pages := plan_pages(result, 1))
        return csv_files.csv_of(pages[0])
    if suffix == "geojson" and (geojson := result.data.family.geojson):
        return json_of(geojson(result.data, result.plan, result.report))
    return drawing.report(result) if suffix == "html" else drawing.picture(result, suffix)


def write(result: Result[Any], path: Path) -> Path | None:
    """Returns the name under which a plan that someone had saved at the path was kept."""
    require_output(result.data, path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return write_plan_workbook(result, path)
    with naming(path):
        content = _content(result, suffix[1:])
        filled = suffix in EDITABLE and path.exists() and path.stat().st_size
        saved = filled and not is_untouched(path)
    kept = kept_aside(path) if saved else None
    write_atomically(path, content)
    mark_untouched(path)
    return kept
