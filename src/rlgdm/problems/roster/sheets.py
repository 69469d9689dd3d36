"""A ward as tables, and what each column means."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rlgdm.files.tables.cells import Day, Duration, Name
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.grids import CELLS
from rlgdm.files.tables.lists import Listed
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, Shape

from .data import (
    MOST_DAYS,
    Count,
    Cover,
    FairShare,
    Leave,
    Line,
    Pattern,
    Person,
    Pin,
    Request,
    Shift,
    Ward,
)

OFF, LEAVE = "off", "leave"
DUTY = Name(("shifts",), blanks=(OFF, LEAVE, "-", "."))
DATED = ("cover", "leave", "requests", "pins", "patterns", "counts", "fair_shares")
PERSON = Hint("Their id.", "staff", "name,staff,employee,nurse")


def _shifts(meaning: str) -> Hint:
    return Hint(meaning, "shifts shift_groups", strict=False)


def _people(meaning: str) -> Hint:
    return Hint(meaning, "staff skills people_groups", "person,staff", strict=False)


def _dates(meaning: str) -> dict[str, Hint]:
    forms = "Dates, ranges such as 2027-03-01..2027-03-07, weekdays such as Mon-Fri, or groups."
    ends = Hint("", cell=Day(), shown=False)  # as people list leave
    return {
        "dates": Hint(f"{meaning} {forms}", "date_groups", "days,day"),
        "from": replace(ends, aliases="start,start date,first day,from date,date from"),
        "to": replace(ends, aliases="end,end date,last day,until,to date,date to"),
    }


def grid_hint(meaning: str) -> Hint:
    layout = (
        "A row for each person and a column for each date, with a shift or nothing in each cell."
    )
    return Hint(f"{meaning} {layout}", "staff", shape=Shape.GRID, cell=DUTY, across=Day())


def _limit(meaning: str, aliases: str = "") -> Hint:
    return Hint(meaning, aliases=aliases, cell=Duration("number"))


HINTS: Hints = {
    Ward: {
        "start": Hint(
            "The first date. If empty, days count from 0, a Monday.", aliases="start date"
        ),
        "days": "How many days are planned.",
        "min_rest_hours": "The least time from the end of one shift to the start of the next.",
        "shifts": Hint("The shifts that can be worked.", aliases="shift types"),
        "staff": Hint(
            "The people. Their limits are hard, and are for the whole period.",
            aliases="people,employees,nurses",
        ),
        "cover": "How many people are needed. A person counts in every row that they fit.",
        "leave": Hint("Days on which a person cannot work.", aliases="absences"),
        "requests": "What people would like. Each date that is not granted costs the weight.",
        "pins": "Shifts that are already settled.",
        "patterns": "Sequences of shifts that are forbidden or, with a weight, discouraged.",
        "counts": "Limits on a sum over people, dates and shifts. Without a weight, they are hard.",
        "fair_shares": "Shifts or dates that are shared out in proportion to contracts.",
        "people_groups": replace(
            _people("A name for several people."), shape=Shape.MAPPING, aliases=""
        ),
        "shift_groups": replace(_shifts("A name for several shifts."), shape=Shape.MAPPING),
        "date_groups": Hint("A name for several dates.", "date_groups", shape=Shape.MAPPING),
        "published": grid_hint("For replanning, the roster that people were given."),
        "frozen_before": "For replanning, the first date that may change.",
        "change_cost": "For each person and day that differs from the published roster.",
    },
    Shift: {
        "id": "Its name: any but off.",
        "start": Hint("When it begins.", aliases="start time,from"),
        "end": Hint("On the next day, unless it is after the start.", aliases="end time,to"),
        "minutes": "What counts as worked. If empty, from start to end.",
        "not_followed_by": _shifts("Shifts that are forbidden on the next day."),
        "pay_factor": "Multiplies the hourly pay.",
    },
    Person: {
        "id": Hint("Their name or number.", aliases="employee,nurse"),
        "skills": Hint("Cover may ask for these, and rules may name them.", "skills", coins=True),
        "shifts": _shifts("Those that they may work. If empty, all."),
        "min_minutes": "The least that they work, with the credit for leave.",
        "max_minutes": "The most that they work, with the credit for leave.",
        "contract_minutes": "Overtime begins beyond this. Fair shares are in proportion to it.",
        "hourly_pay": "The cost of an hour worked.",
        "overtime_pay": "The extra cost of an hour beyond the contract.",
        "min_run": "The fewest working days in a row.",
        "max_run": "The most working days in a row.",
        "min_days_off": "The fewest days off in a row.",
        "max_weekends": "The most weekends with a shift on the Saturday or the Sunday.",
        "max_shifts": replace(
            _shifts("The most of a shift or group. Use a column for each, as in `max_shifts: N`."),
            spread=True,
        ),
        "previous": Hint(
            "Their last days before the start, oldest first, as in E, N, off.", cell=Listed(DUTY)
        ),
    },
    Cover: {
        "shift": _shifts("People on any of these count."),
        **_dates("If empty, every day."),
        "skill": Hint("Only people with this skill count.", "skills", strict=False),
        "minimum": "Never fewer.",
        "preferred": "The number that is wanted.",
        "maximum": "Never more.",
        "under_weight": "The cost of each person below the preferred number.",
        "over_weight": "The cost of each person above it.",
    },
    Leave: {
        "person": PERSON,
        **_dates("When they are away."),
        "minutes": "Credited as worked for each day.",
    },
    Request: {
        "person": PERSON,
        **_dates("When."),
        "shift": _shifts("What they ask about."),
        "wanted": "No, if they ask not to have it.",
        "weight": "The cost of each date on which it is not granted.",
    },
    Pin: {"person": PERSON, **_dates("When."), "shift": _shifts("They have one of these, or off.")},
    Pattern: {
        "id": "What messages call it.",
        "sequence": _shifts(
            "An item for each day in a row: a shift, a group, work, off, leave, any, not N, "
            "or several as in E or L."
        ),
        "then": _shifts("What must follow. Only a sequence that goes on otherwise then counts."),
        "people": _people("Whom it is for: ids, skills or groups. If empty, everyone."),
        **_dates("When the sequence begins; if empty, any day."),
        "weight": "The cost of each occurrence. If empty, the sequence is forbidden.",
        "prefer": "Yes, if each occurrence takes the weight off the cost.",
    },
    Count: {
        "id": "What messages call it.",
        "people": _people("Ids, skills or groups. If empty, everyone."),
        **_dates("If empty, every day."),
        "shifts": _shifts("If empty, every working shift."),
        "unit": "What is counted.",
        "together": "Yes for one sum over all the people, in place of one for each.",
        "per": "One sum for the whole period, for each week from Monday, or for each day.",
        "window": "In place of per: one sum for every run of so many days.",
        "minimum": _limit("The least. Hours need the unit minutes."),
        "maximum": _limit("The most."),
        "target": _limit("Both the least and the most."),
        "weight": "The cost of each unit outside the limits. If empty, they are hard.",
        "squared": "Yes, if the units outside the limits are squared.",
    },
    FairShare: {
        "id": "What messages call it.",
        "people": _people("Who shares. If empty, everyone."),
        **_dates("If empty, every day."),
        "shifts": _shifts("If empty, every working shift."),
        "total": "How many shifts there are to share. If empty, what the cover asks for.",
        "weight": "The cost of the square of each person's distance from their share.",
    },
}


def day_labels(start: datetime.date | None, days: int) -> Sequence[str | int]:
    return [str(start + datetime.timedelta(day)) for day in range(days)] if start else range(days)


def grid_rows(lines: dict[str, Line], labels: Sequence[str | int]) -> list[Document]:
    return [
        {"id": name, CELLS: dict(zip(labels, line, strict=True))} for name, line in lines.items()
    ]


def outside(label: object, labels: Sequence[str | int]) -> str:
    return f"{label} is not a day of the period, {labels[0]} to {labels[-1]}"


def grid_lines(rows: list[Entry], labels: Sequence[str | int], faults: Faults) -> dict[str, Line]:
    if rows:
        origin = rows[0].origin
        headed = {key[1]: at for key, at in origin.columns.items() if key[0] == CELLS}
        for label in headed.keys() - set(labels):
            faults.at(origin, origin.header, headed[label], outside(label, labels))
        if lacking := [label for label in labels if label not in headed]:
            if faults.of_a_plan:
                faults.notes.append(
                    f"{origin.place}: days with no column, from {lacking[0]}, are off"
                )
            else:
                faults.at(origin, origin.header, None, f"no column is headed {lacking[0]}")
    return {row["id"]: [row[CELLS].get(label) for label in labels] for row in rows}


def _flatten(document: Document) -> None:
    start = datetime.date.fromisoformat(document["start"]) if "start" in document else None
    document["published"] = grid_rows(document["published"], day_labels(start, document["days"]))


def _join_ends(row: Entry, faults: Faults) -> None:
    first, last = row.pop("from", None), row.pop("to", None)
    if first is None and last is None:
        return
    dates: Any = row.get("dates", [first])
    if (first is not None and "dates" in row) or len(dates) != 1 or dates == [None]:
        faults.add(row, "to" if first is None else "from", "give either dates, or from and to")
    else:
        row["dates"] = dates if last is None else [f"{dates[0]}..{last}"]
        row.origin.columns.setdefault(("dates",), row.origin.column_of("from") or 0)


def _nest(document: Entry, faults: Faults) -> None:
    for table in DATED:
        for row in document.get(table, []):
            _join_ends(row, faults)
    rows, start, days = (
        document.pop("published", []),
        document.get("start"),
        document.get("days", 0),
    )
    if (
        days in range(1, MOST_DAYS + 1)
        and not document.faulty
        and (not start or start.year < 9_990)
    ):
        document.rows["published"] = rows
        document["published"] = grid_lines(rows, day_labels(start, int(days)), faults)


FORM = Form(Ward, HINTS, _flatten, _nest)
