"""A shop as tables, and what each column means."""

from itertools import groupby
from typing import Any

from rlgdm.files.tables.cells import Day, Duration, Name, Number, in_units
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.lists import Keyed, Listed
from rlgdm.files.tables.schema import Document, Form, Hint, Hints
from rlgdm.files.tables.spellings import UNITS

from .data import (
    Calendar,
    Changeover,
    Job,
    Machine,
    Operation,
    Period,
    Pin,
    Pool,
    Predecessor,
    Product,
    Resource,
    Setup,
    Shift,
    Shop,
    Transport,
)

LENGTH = Duration("the shop's units")
MACHINE = Name(("machines",))
AFTER = "Jobs that must end first; `A: 2` is step 2 of job A."
CLOSED = "When a machine, a pool or a calendar is closed, as for maintenance or a holiday."
STEPS = (
    "The steps of each job or product. A step that several machines can run has a row for each, "
    "or lists them in one row if they take as long."
)


def _family(meaning: str, aliases: str = "") -> Hint:
    return Hint(meaning, "families", aliases, coins=True)


HINTS: Hints = {
    Shop: {
        "start": Hint("The date and time at which planning begins.", aliases="start date"),
        "unit": "Of every duration, and of times that are numbers.",
        "objective": Hint(
            "makespan, tardiness, or weights as in makespan: 1, tardiness: 10. "
            "If empty, tardiness where any job is due, and otherwise makespan.",
            cell=Keyed((Name(("objectives",), strict=False),), Number(), "name"),
        ),
        "now": "For replanning: nothing starts before this, except pins that have started.",
        "jobs": Hint(
            "The orders. Each names a product, or has its own operations.", aliases="orders"
        ),
        "products": "What jobs may make. Their steps are in Operations.",
        "machines": Hint("Each runs one operation at a time.", aliases="work centres"),
        "pools": "Operators, tools or fixtures that operations need besides a machine.",
        "calendars": "Working hours, given in Shifts, Open and Closed.",
        "setups": "The time that a machine takes to change from one family to another.",
        "transport": "The time between an operation and each successor.",
        "pins": "Operations whose machine, and perhaps time, is settled.",
    },
    Job: {
        "id": "Its name or number.",
        "product": Hint("What it makes, if it has no operations of its own.", "products"),
        "quantity": Hint("Multiplies the durations.", aliases="qty"),
        "release": Hint("No step starts before this.", aliases="release date"),
        "due": Hint("A date alone means the end of that day.", aliases="due date,deadline"),
        "priority": Hint("The cost of each unit of time that it is late.", aliases="weight"),
        "after": Hint(AFTER, in_cell=True, aliases="predecessors"),
        "family": _family("For setups. If empty, its product's, or else its own id."),
        "operations": Hint(STEPS, aliases="routings"),
    },
    Product: {
        "id": "Its name.",
        "family": _family("For setups. If empty, its own id."),
        "operations": STEPS,
    },
    Operation: {
        "step": Hint("Its place in the order: 1, 2, 3 …", aliases="sequence,operation no"),
        "name": Hint("A label.", aliases="operation,description"),
        "machine": Hint("Where it can run.", cell=Listed(MACHINE)),
        "duration": Hint(
            "For one piece. A column `duration: saw` gives it for that machine.",
            aliases="time,processing time,run time",
            cell=Keyed((MACHINE,), LENGTH, "value"),
        ),
        "machines": None,
        "fixed_time": Hint("Added to the duration, whatever the quantity.", cell=LENGTH),
        "needs": Hint(
            "The pools that it holds, as in operators, fixtures: 2.",
            cell=Keyed((Name(("pools",)),), Number(), "name"),
        ),
        "wait": Hint("After its end, before any successor may start.", cell=LENGTH),
        "pausable": "Yes, if it may stop over a break.",
        "follows": "Its job's steps that come first: if empty, the last; none starts a branch.",
        "after": Hint(AFTER, in_cell=True),
        "family": _family("Its own family for setups."),
    },
    Predecessor: {"job": Hint("", "jobs"), "step": ""},
    Resource: {
        "id": "Its name.",
        "calendar": Hint("Its working hours. If empty, it is always open.", "calendars"),
        "closed": Hint(CLOSED, aliases="downtime,maintenance"),
    },
    Machine: {
        "initial_family": _family("What it is set up for at the start."),
        "changeover": Hint(
            "For replanning: a setup that has begun, and when it ends.", in_cell=True
        ),
    },
    Changeover: {"family": _family(""), "end": ""},
    Pool: {"units": Hint("How many there are.", aliases="count,size,capacity")},
    Calendar: {
        "id": "Its name.",
        "shifts": "Hours that come every week.",
        "open": Hint("Further periods, such as overtime.", aliases="overtime"),
        "closed": CLOSED,
    },
    Shift: {
        "days": Hint("Such as Mon-Fri, Sat or weekdays.", cell=Listed(Day())),
        "start": Hint("When it begins.", aliases="from"),
        "end": Hint("On the next day, unless it is after the start.", aliases="to"),
    },
    Period: {
        "start": Hint("A date alone means the start of that day.", aliases="from"),
        "end": Hint("A date alone means the end of that day.", aliases="to,until"),
    },
    Setup: {
        "previous": _family("If empty, any other family.", "from,from family"),
        "next": _family("If empty, any other family.", "to,to family"),
        "time": Hint("How long it takes.", cell=LENGTH, aliases="duration,setup time"),
        "machines": Hint("Where it applies. If empty, everywhere.", "machines"),
    },
    Transport: {
        "origin": Hint("A machine. If empty, any other.", "machines", "from"),
        "destination": Hint("A machine. If empty, any other.", "machines", "to"),
        "time": Hint("How long it takes.", cell=LENGTH, aliases="duration"),
    },
    Pin: {
        "job": Hint("Its id.", "jobs"),
        "step": "Counted from 1.",
        "machine": Hint("Where it runs.", "machines"),
        "start": "If empty, the solver chooses. Before now, it is work that has started.",
        "end": "For work that has started: when it really ends.",
    },
}


def _owners(document: Document) -> list[Any]:
    owners = (each for kind in ("jobs", "products") for each in document.get(kind, []))
    return [each for each in owners if "operations" in each]


def _flatten(document: Document) -> None:
    for owner in _owners(document):
        rows = []
        for step, operation in enumerate(owner["operations"], 1):
            # Neighbours alone are joined, so that the machines keep their order.
            for duration, alike in groupby(operation["machines"].items(), key=lambda each: each[1]):
                machines = [name for name, _ in alike]
                rows.append(operation | {"step": step, "machine": machines, "duration": duration})
                operation = {}
        owner["operations"] = rows
    if objective := document.get("objective"):
        document["objective"] = {name: weight for name, weight in objective.items() if weight}


def _durations(row: Entry, faults: Faults) -> dict[str, Any]:
    """Takes them out of the row."""
    durations = {}
    if isinstance(row.get("duration"), dict):
        durations = row["duration"]
        if "machine" in row:
            faults.add(row, "machine", "name the machines here or with the durations, not both")
    elif faults.require(row, "machine", "duration"):
        durations = dict.fromkeys(map(str, row["machine"]), row["duration"])
    if any(isinstance(each, int | float) and each < 0 for each in durations.values()):
        faults.add(row, "duration", "cannot be negative")
    row.pop("machine", None)
    row.pop("duration", None)
    return durations


def _steps(rows: list[Entry], renumbered: bool, faults: Faults) -> list[Entry]:
    """Steps such as 10, 20, 30 are `renumbered` where nothing refers to one."""
    numbered, steps = any("step" in row for row in rows), dict[Any, Entry]()
    for position, row in enumerate(rows, 1):
        if numbered and not faults.require(row, "step"):
            continue
        durations = _durations(row, faults)
        first = steps.setdefault(row.pop("step", position), row)
        faults.merge(first, row, "step")
        machines = first.setdefault("machines", {})
        if again := [
            name for name, time in durations.items() if machines.setdefault(name, time) != time
        ]:
            faults.add(row, "duration", f"row {first.row} gives {again[0]} another duration")
    ordered = sorted(steps.items(), key=lambda each: each[0])
    for position, (step, row) in enumerate(ordered, 1):
        row.label = f"step {position}"
        row.faulty |= {"machines"} if row.faulty & {"machine", "duration"} else set()
        if step != position and not renumbered:
            faults.add(
                row, "step", "must count 1, 2, 3 …, since follows, after or a pin names a step"
            )
    return [row for _, row in ordered]


def _names_a_step(row: Entry) -> bool:
    after = row.get("after", [])
    steps = (isinstance(each, dict) and "step" in each for each in [after, *after])
    return bool(row.get("follows")) or any(steps)


def _label(rows: list[Entry]) -> None:
    for row in rows:
        row.label = f"{row.get('job')} step {row.get('step')}"


def _add_machines(document: Entry, faults: Faults) -> None:
    """With no table of their own, they are those that operations name."""
    listed = document.get("machines", [])
    if all(each.origin.column_of("id") is None for each in listed):  # made from rows of Closed
        steps = (step for owner in _owners(document) for step in owner["operations"])
        named = {name: name for step in steps for name in step["machines"]}
        for each in listed:
            if each["id"] not in named:
                faults.add(each, "machine", f"no operation runs on {each['id']}")
        if faults and not named:  # which is why
            document.faulty.add("machines")
        document["machines"] = list((named | {each["id"]: each for each in listed}).values())


def _note_midnights(jobs: list[Entry], faults: Faults) -> None:
    """Exports often give a time to what was a date alone, which makes it a day earlier."""
    dues = [job["due"] for job in jobs if "due" in job]
    if len(dues) > 1 and all(str(due).endswith(" 00:00:00") for due in dues):
        faults.notes.append(
            f"{jobs[0].origin.place}: every job is due at 00:00, as its day begins; "
            "a date with no time would mean the day's end"
        )


def _nest(document: Entry, faults: Faults) -> None:
    unit = UNITS.get(str(document.get("unit")), UNITS["minutes"])
    for row in document.parts():
        row.update({key: in_units(value, unit) for key, value in row.items()})
    renumbered = not document.get("pins") and not any(map(_names_a_step, document.parts()))
    for owner in _owners(document):
        owner["operations"] = _steps(owner["operations"], renumbered, faults)
    _add_machines(document, faults)
    _note_midnights(document.get("jobs", []), faults)
    if isinstance(objective := document.get("objective"), dict):
        document["objective"] = {str(name).lower(): weight for name, weight in objective.items()}
    _label(document.get("pins", []))


FORM = Form(Shop, HINTS, _flatten, _nest)
