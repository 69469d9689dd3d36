"""Readers for Curtois and Qu's shift scheduling benchmarks, and for their `.roster` files."""

import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from rlgdm.errors import InputError
from rlgdm.problems.family import Format

from .data import Line, RosterPlan, Ward

Row = dict[str, Any]
STAFF_LIMITS = ("max_minutes", "min_minutes", "max_run", "min_run", "min_days_off", "max_weekends")


def _whole(word: str, what: str) -> int:
    if not re.fullmatch(r"[-+]?\d{1,18}", word.strip()):
        raise InputError(f"{what} must be a whole number (found {word!r:.40})")
    return int(word)


def _items(field: str) -> list[str]:
    return [item.strip() for item in field.split("|") if item.strip()]


def _horizon(days: str) -> Row:
    return {"days": _whole(days, "the horizon")}


def _shift(name: str, minutes: str, banned: str) -> Row:
    return {"id": name, "minutes": _whole(minutes, "the length"), "not_followed_by": _items(banned)}


def _person(name: str, caps: str, *limits: str) -> Row:
    pairs = (cap.partition("=") for cap in _items(caps))
    most = {shift.strip(): _whole(cap, f"the most shifts of {shift}") for shift, _, cap in pairs}
    numbers = {key: _whole(word, key) for key, word in zip(STAFF_LIMITS, limits, strict=True)}
    return {"id": name, "max_shifts": most, **numbers}


def _days_off(name: str, *days: str) -> Row:
    return {"person": name, "dates": [_whole(day, "a day off") for day in days if day]}


def _request(name: str, day: str, shift: str, weight: str) -> Row:
    numbers = {"dates": _whole(day, "the day"), "weight": _whole(weight, "the weight")}
    return {"person": name, "shift": shift, **numbers}


def _cover(day: str, shift: str, wanted: str, under: str, over: str) -> Row:
    words = {"dates": day, "preferred": wanted, "under_weight": under, "over_weight": over}
    return {"shift": shift} | {key: _whole(word, key) for key, word in words.items()}


# Each section's list in the ward, its number of fields (0 for any), and its reader.
SECTIONS: dict[str, tuple[str, int, Callable[..., Row]]] = {
    "HORIZON": ("horizon", 1, _horizon),
    "SHIFTS": ("shifts", 3, _shift),
    "STAFF": ("staff", 8, _person),
    "DAYS_OFF": ("leave", 0, _days_off),
    "SHIFT_ON_REQUESTS": ("requests", 4, _request),
    "SHIFT_OFF_REQUESTS": ("requests", 4, lambda *fields: _request(*fields) | {"wanted": False}),
    "COVER": ("cover", 5, _cover),
}
_HEADING = re.compile(r"^[ \t]*SECTION_(\w+)[ \t,;]*\r?$", re.IGNORECASE | re.MULTILINE)


def _sections(text: str) -> dict[str, list[tuple[int, list[str]]]]:
    """Each section's rows, with their line numbers. Text above the first is a title."""
    sections: dict[str, list[tuple[int, list[str]]]] = {}
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if heading := _HEADING.match(line):
            if heading[1].upper() not in SECTIONS:
                raise InputError(f"line {number}: unknown section {line.strip()}")
            rows = sections.setdefault(heading[1].upper(), [])
        elif line.strip(" \t,;") and not line.lstrip(' \t"').startswith("#"):
            separator = "," if "," in line else ";" if ";" in line else "\t"
            rows.append((number, [field.strip() for field in line.split(separator)]))
    if missing := [name for name in SECTIONS if name not in sections]:
        raise InputError(f"SECTION_{missing[0]} is missing; the file may be cut short")
    return sections


def _parse(text: str) -> Ward:
    sections = _sections(text)
    document: dict[str, list[Row]] = {key: [] for key, _, _ in SECTIONS.values()}
    lines: dict[str, int] = {}  # by the name that a fault gives the record
    for name, (key, width, read) in SECTIONS.items():
        for number, fields in sections[name]:
            try:
                if width and (len(fields) < width or any(fields[width:])):
                    raise InputError(f"SECTION_{name} needs {width} fields (found {len(fields)})")
                document[key].append(read(*fields[: width or None]))
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            lines[f"{key} #{len(document[key])}"] = number
    if len(horizon := document.pop("horizon")) != 1:
        raise InputError("SECTION_HORIZON must hold one number")
    try:
        return Ward.from_dict(horizon[0] | document)
    except InputError as error:
        placed = re.sub(r"\w+ #\d+", lambda m: f"line {lines.get(m[0], '?')}", str(error))
        raise InputError(placed) from None


CURTOIS_QU = Format("curtois-qu", lambda text: bool(_HEADING.search(text)), _parse)


def parse_roster(text: str, ward: Ward) -> RosterPlan | None:
    """The plan in a `.roster` file, or None if the text is no XML. Whoever is left out is off."""
    if not text.lstrip().startswith("<"):
        return None
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from None
    if root.tag != "Roster":
        raise InputError(f"expected <Roster>, not <{root.tag}>")
    roster: dict[str, Line] = {person.id: [None] * ward.days for person in ward.staff}
    for employee in root.iterfind("Employee"):
        name = employee.get("ID", "").strip()
        if name not in roster:
            raise InputError(f"nobody has the id {name!r}")
        for assignment in employee.iterfind("Assign"):
            day = _whole(assignment.findtext("Day", ""), f"{name}'s <Day>")
            if not 0 <= day < ward.days:
                raise InputError(f"{name}'s day {day} is outside the period")
            if roster[name][day] is not None:
                raise InputError(f"{name} has two shifts on day {day}")
            roster[name][day] = assignment.findtext("Shift", "").strip()
    return RosterPlan.from_dict({"roster": roster})
