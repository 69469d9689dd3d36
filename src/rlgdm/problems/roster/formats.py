"""Readers for Curtois and Qu's shift scheduling benchmarks, and for their `.roster` files."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from rlgdm.errors import InputError
from rlgdm.problems.family import Format, Sign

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
# Its line may end in any way, and a spreadsheet may have added quotes and empty fields.
_HEADING = re.compile(r'(?<![^\r\n])[ \t"]*SECTION_(\w+)[ \t\xa0,;"]*(?![^\r\n])', re.IGNORECASE)


def _fields(line: str, number: int) -> list[str]:
    separator = "," if "," in line else ";" if ";" in line else "\t"
    try:
        [fields] = csv.reader([line], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from None
    return [field.strip() for field in fields]


def _sections(text: str) -> dict[str, list[tuple[int, list[str]]]]:
    """Each section's rows, with their line numbers. Text above the first is a title."""
    sections: dict[str, list[tuple[int, list[str]]]] = {}
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if heading := _HEADING.match(line):
            if heading[1].upper() not in SECTIONS:
                raise InputError(f"line {number}: unknown section {line.strip()}")
            rows = sections.setdefault(heading[1].upper(), [])
        elif any(fields := _fields(line, number)) and not "".join(fields).startswith("#"):
            rows.append((number, fields))
    if missing := [name for name in SECTIONS if name not in sections]:
        raise InputError(f"SECTION_{missing[0]} is missing; the file may be cut short")
    return sections


def _require_known_shifts(document: dict[str, list[Row]], lines: dict[str, int]) -> None:
    """A ward would give a meaning to names such as `off` and `work`. This format has none."""
    known = {shift["id"] for shift in document["shifts"]}
    naming = {"shifts": "not_followed_by", "staff": "max_shifts"}
    for key in ("shifts", "staff", "requests", "cover"):
        for count, row in enumerate(document[key], 1):
            for name in row[naming[key]] if key in naming else [row["shift"]]:
                if name not in known:
                    number = lines[f"{key} #{count}"]
                    raise InputError(f"line {number}: no shift has the id {name!r:.40}")


def _require_whole_cover(ward: Ward) -> None:
    """Cover may have gaps. If it lists everything up to some row and then stops, it was cut."""
    given = [(row.dates, row.shift) for row in ward.cover]
    days, shifts = [[day] for day in range(ward.days)], [[shift.id] for shift in ward.shifts]
    for grid in ([*product(days, shifts)], [(day, shift) for shift in shifts for day in days]):
        if len(given) < len(grid) and given == grid[: len(given)]:
            [day], [shift] = grid[len(given)]
            [last_day], [last_shift] = grid[-1]
            raise InputError(
                f"SECTION_COVER stops before shift {shift} on day {day}; the file may be cut "
                f"short. If it is whole, end it with the free row {last_day},{last_shift},0,0,0"
            )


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
    _require_known_shifts(document, lines)
    try:
        ward = Ward.from_dict(horizon[0] | document)
    except InputError as error:
        places = {record: f"line {number}" for record, number in lines.items()}
        raise InputError(
            re.sub(r"\w+ #\d+", lambda m: places.get(m[0], m[0]), str(error))
        ) from None
    _require_whole_cover(ward)
    return ward


CURTOIS_QU = Format("curtois-qu", {Sign.CONTENT: lambda text: bool(_HEADING.search(text))}, _parse)


def _roster_element(text: str) -> ElementTree.Element:
    # Either kind of declaration lets a small file expand to fill the memory.
    if declared := re.search(r"<!(ENTITY|ATTLIST)", text):
        line = text.count("\n", 0, declared.start()) + 1
        raise InputError(f"line {line}: a roster may not have an {declared[1]} declaration")
    body = text.lstrip()
    try:
        root = ElementTree.fromstring(body)
    except ElementTree.ParseError as error:
        line, column = error.position
        line += text.count("\n", 0, len(text) - len(body))
        place = f"line {line}, column {column + 1}"
        raise InputError(f"{place}: not valid XML: {ErrorString(error.code)}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # without its namespace
    if root.tag != "Roster":
        raise InputError(f"expected <Roster>, not <{root.tag}>")
    if root.find("Employee") is None:
        raise InputError("<Roster> has no <Employee> directly within it")
    for other in root:
        if other.tag != "Employee" and next(other.iter("Assign"), None) is not None:
            raise InputError(f"an <Assign> must be within <Employee>, not <{other.tag}>")
    return root


def _assignments(employee: ElementTree.Element, name: str) -> Iterator[tuple[int, str]]:
    for number, assignment in enumerate(employee, 1):
        if assignment.tag != "Assign":
            raise InputError(f"expected <Assign> for {name}, not <{assignment.tag}>")
        days, shifts = (assignment.findall(tag) for tag in ("Day", "Shift"))
        if len(days) != 1 or len(shifts) != 1 or not (shift := (shifts[0].text or "").strip()):
            raise InputError(f"{name}'s <Assign> #{number} needs one <Day> and one <Shift>")
        yield _whole(days[0].text or "", f"the <Day> of {name}'s <Assign> #{number}"), shift


def parse_roster(text: str, ward: Ward) -> RosterPlan | None:
    """The plan in a `.roster` file, or None if the text is no XML. Whoever is left out is off."""
    if not text.lstrip().startswith("<"):
        return None
    roster: dict[str, Line] = {person.id: [None] * ward.days for person in ward.staff}
    for number, employee in enumerate(_roster_element(text).iterfind("Employee"), 1):
        if not (name := employee.get("ID", "").strip()):
            raise InputError(f"<Employee> #{number} has no ID")
        if name not in roster:
            raise InputError(f"nobody has the id {name!r}")
        for day, shift in _assignments(employee, name):
            if not 0 <= day < ward.days:
                raise InputError(f"{name}'s day {day} is outside the period")
            if roster[name][day] is not None:
                raise InputError(f"{name} has two shifts on day {day}")
            roster[name][day] = shift
    return RosterPlan.from_dict({"roster": roster})
