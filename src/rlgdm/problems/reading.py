"""Reading a problem or a plan. A file is recognised by its content, never its name."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rlgdm.engine.result import ACCOUNT, ALTERNATIVES, REPORT
from rlgdm.errors import InputError
from rlgdm.files.disk import naming
from rlgdm.files.documents import parse_document
from rlgdm.files.tables import csv_files
from rlgdm.records import Record

from . import FAMILIES, family_named
from .family import AnyFamily, Format, Problem, Sign
from .tabular import opened, problem_from_sheets
from .tabular_plans import plan_from_sheets


def _parse_json(text: str) -> Problem:
    document = parse_document(text)
    if "status" in document:
        raise InputError("this is a plan, not a problem")
    if "problem" not in document:
        raise InputError(f'the key "problem" is missing; it must be {" or ".join(FAMILIES)}')
    problem: Problem = family_named(document.pop("problem")).problem.from_dict(document)
    return problem


JSON = Format("json", {Sign.OPENING: lambda text: bool(re.match(r"\s*[{\[]", text))}, _parse_json)
FORMATS = {each.name: each for family in FAMILIES.values() for each in family.formats}
FORMATS[JSON.name] = JSON


def _recognise(text: str, path: Path) -> Format:
    if not text.strip():
        raise InputError("the file is empty")
    signs = {name: each.sign_in(text) for name, each in FORMATS.items()}
    fitting = [name for name, sign in signs.items() if sign and sign == max(signs.values())]
    if not fitting and path.suffix.lower() in csv_files.SUFFIXES:
        raise InputError("a CSV file holds one table; give the folder that holds them all")
    if not fitting:
        raise InputError(f"does not start like any of the formats {', '.join(FORMATS)}")
    if len(fitting) > 1:
        raise InputError(f"could be {' or '.join(fitting)}; say which with --format")
    return FORMATS[fitting[0]]


def _parser_named(name: str) -> Callable[[str], Problem]:
    if name.lower() in FORMATS:
        return FORMATS[name.lower()].parse
    found = re.fullmatch(r"(.*):([0-9]{1,9})", name.lower())
    if found and found[1] in FORMATS and (parse := FORMATS[found[1]].parse_numbered):
        return lambda text: parse(text, int(found[2]))
    raise InputError(f"unknown format {name!r}; use one of {', '.join(FORMATS)}")


def read(path: str | Path, format: str | None = None) -> Problem:
    """Read a problem from a file or a folder of CSV files.

    `format` is needed only where two readings fit: `"taillard:3"` is a file's third instance.
    """
    named = None if format is None else _parser_named(format)
    with naming(path):
        content = opened(Path(path))
        if isinstance(content, str):
            problem = (named or _recognise(content, Path(path)).parse)(content)
        else:
            problem = problem_from_sheets(content)
    problem._source = Path(path).absolute()
    return problem


def problem_in(path: Path) -> Problem | None:
    with suppress(InputError):
        return read(path)
    return None


def _parse_json_plan(text: str, family: AnyFamily) -> Record:
    document, kind = parse_document(text), family.problem.kind
    if FAMILIES.get(str(document.get("problem")), family) is not family:
        raise InputError(f"a plan for a {document['problem']} problem, not a {kind}")
    if not document.keys() & family.plan.model_fields:
        raise InputError(f'not a plan: it has no "{next(iter(family.plan.model_fields))}"')
    ignored = (*ACCOUNT, REPORT, ALTERNATIVES)
    plan: Record = family.plan.from_dict(
        {key: value for key, value in document.items() if key not in ignored}
    )
    return plan


def read_plan(path: str | Path, problem: Problem) -> Record:
    """Read a plan for `problem`."""
    return plan_and_notes(path, problem)[0]


def plan_and_notes(path: str | Path, problem: Problem) -> tuple[Record, list[str]]:
    family, notes = problem.family, list[str]()
    with naming(path):
        if Path(path).suffix.lower() in (".html", ".png", ".svg"):
            raise InputError("a report or a picture cannot be read; give the .xlsx, .csv or .json")
        content = opened(Path(path))
        if not isinstance(content, str):
            plan, notes = plan_from_sheets(content, problem)
        elif not content.strip():
            raise InputError("the file is empty")
        elif own := family.parse_plan(content, problem):
            plan = own
        elif JSON.sign_in(content):
            plan = _parse_json_plan(content, family)
        else:
            plan, notes = plan_from_sheets([csv_files.sheet_of(Path(path), content)], problem)
        family.check(problem, plan)  # so that an unknown id is reported with the file's name
    return plan, notes
