"""Reading a problem or a plan. A file is recognised by its content, never its name."""

import re
from pathlib import Path

from rlgdm.engine.result import ACCOUNT, ALTERNATIVES, REPORT
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, read_text
from rlgdm.files.documents import parse_document
from rlgdm.records import Record

from . import FAMILIES
from .family import AnyFamily, Format, Problem
from .shop.formats import taillard


def family_named(kind: object) -> AnyFamily:
    if not isinstance(kind, str) or kind.strip().lower() not in FAMILIES:
        raise InputError(f"the kind of problem must be {' or '.join(FAMILIES)} (found {kind!r})")
    return FAMILIES[kind.strip().lower()]


def _parse_json(text: str) -> Problem:
    document = parse_document(text)
    if "status" in document:
        raise InputError("this is a plan, not a problem")
    if "problem" not in document:
        raise InputError(f'the key "problem" is missing; it must be {" or ".join(FAMILIES)}')
    problem: Problem = family_named(document.pop("problem")).problem.from_dict(document)
    return problem


JSON = Format("json", lambda text: bool(re.match(r"\s*[{\[]", text)), _parse_json)
FORMATS = {each.name: each for family in FAMILIES.values() for each in family.formats}
FORMATS[JSON.name] = JSON


def _recognise(text: str) -> Format:
    if not text.strip():
        raise InputError("the file is empty")
    fitting = [each for each in FORMATS.values() if each.recognises(text)]
    if not fitting:
        raise InputError(f"does not start like any of the formats {', '.join(FORMATS)}")
    names = [each.name for each in fitting if each is not JSON]  # others' JSON is more particular
    if len(names) > 1:
        raise InputError(f"could be {' or '.join(names)}; say which with --format")
    return fitting[0]


def _format_named(name: str) -> Format:
    if chosen := re.fullmatch(r"taillard:([0-9]{1,9})", name.lower()):
        return taillard(int(chosen[1]))
    if name.lower() not in FORMATS:
        raise InputError(f"unknown format {name!r}; use one of {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def read(path: str | Path, format: str | None = None) -> Problem:
    """Read a problem. `format` is needed only where two readings fit.

    The format `"taillard:3"` chooses the third instance in one of Taillard's files.
    """
    named = None if format is None else _format_named(format)
    with naming(path):
        text = read_text(Path(path))
        problem = (named or _recognise(text)).parse(text)
    problem._source = Path(path).absolute()
    return problem


def _parse_json_plan(text: str, family: AnyFamily) -> Record:
    if not text.strip():
        raise InputError("the file is empty")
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
    family = FAMILIES[problem.kind]
    with naming(path):
        text = read_text(Path(path))
        plan: Record = family.parse_plan(text, problem) or _parse_json_plan(text, family)
        family.check(problem, plan)  # so that an unknown id is reported with the file's name
    return plan
