"""A roster as tables: a row for each shift worked, and the grid that hangs on the wall."""

from itertools import cycle

from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, PlanForms, Shape
from rlgdm.files.tables.sheets import SHEET_ROWS, Page
from rlgdm.problems.fields import Day
from rlgdm.records import Id, Record

from .data import Line, RosterPlan, Shift, Ward
from .names import Names
from .sheets import DUTY, LEAVE, OFF, PERSON, day_labels, grid_hint, grid_lines, grid_rows, outside

FILLS = ("#fde9b8", "#cfe8d5", "#c9d8f5", "#f6d3d9", "#e0d4f0", "#c8ebee", "#ecdcc8", "#e4edc0")
LEAVE_FILL = "#e5e7eb"


class _Duty(Record):
    person: Id
    date: Day
    shift: Id


HINTS: Hints = {
    RosterPlan: {
        "roster": Hint(
            "A row for each shift worked. Someone with no shift at all has one row, with off.",
            title="Assignments",
            shape=Shape.RECORDS,
            row=_Duty,
            most=SHEET_ROWS,
        )
    },
    _Duty: {
        "person": PERSON,
        "date": Hint("On which the shift starts.", aliases="day"),
        "shift": Hint("Its id, or off.", cell=DUTY),
        "start": Hint("Of the shift.", derived=True),
        "end": Hint("Of the shift.", derived=True),
    },
}
GRID: Hints = {RosterPlan: {"roster": grid_hint("The roster.")}}


class _Tables:
    def __init__(self, ward: Ward) -> None:
        self._ward, self._labels = ward, day_labels(ward.start, ward.days)
        self._shifts: dict[str | None, Shift] = {shift.id: shift for shift in ward.shifts}
        self._people: list[str] = []  # of the grid that is being written

    def flatten_list(self, document: Document) -> None:
        rows = []
        for person, line in document["roster"].items():
            worked = [pair for pair in zip(self._labels, line, strict=True) if pair[1]]
            for date, name in worked or [(self._labels[0], None)]:
                row, shift = {"person": person, "date": date, "shift": name}, self._shifts.get(name)
                rows.append(row | {"start": shift.start, "end": shift.end} if shift else row)
        document["roster"] = rows

    def dress_list(self, page: Page) -> None:
        for row in page.rows:
            row[2] = row[2] or OFF

    def nest_list(self, document: Entry, faults: Faults) -> None:
        days = {label: day for day, label in enumerate(self._labels)}
        lines: dict[str, Line] = {}
        given: dict[tuple[str, int], Entry] = {}
        for row in document.get("roster", []):
            if not faults.require(row, "person", "date"):
                continue
            if row.origin.column_of("shift") is None:
                faults.require(row, "shift")
            if (day := days.get(row["date"])) is None:
                faults.add(row, "date", outside(row["date"], self._labels))
                continue
            if row["person"] not in lines:
                lines[row["person"]] = [None] * len(days)
            if "shift" in row:
                faults.merge(given.setdefault((row["person"], day), row), row, "person and date")
                lines[row["person"]][day] = row["shift"]
        document["roster"] = lines

    def flatten_grid(self, document: Document) -> None:
        self._people = list(document["roster"])
        document["roster"] = grid_rows(document["roster"], self._labels)

    def nest_grid(self, document: Entry, faults: Faults) -> None:
        document["roster"] = grid_lines(document.get("roster", []), self._labels, faults)

    def dress_grid(self, page: Page) -> None:
        """Days off are left empty, and leave is shown."""
        names = Names(self._ward)
        told = LEAVE not in (shift.id.strip().lower() for shift in self._ward.shifts)
        away = {(e.person, day) for e in self._ward.leave * told for day in names.within(e.dates)}
        for person, row in zip(self._people, page.rows, strict=True):
            for day, cell in enumerate(row[1:]):
                if cell == OFF:
                    row[day + 1] = LEAVE if (person, day) in away else None
        page.colours = {LEAVE: LEAVE_FILL} | {
            shift.id: fill for shift, fill in zip(self._ward.shifts, cycle(FILLS))
        }


def plan_forms(ward: Ward, report: None) -> PlanForms:
    tables = _Tables(ward)
    forms = [
        Form(RosterPlan, HINTS, tables.flatten_list, tables.nest_list, tables.dress_list),
        Form(RosterPlan, GRID, tables.flatten_grid, tables.nest_grid, tables.dress_grid),
    ]
    ids = {"staff": [each.id for each in ward.staff], "shifts": [each.id for each in ward.shifts]}
    return PlanForms(forms, ids, ward.start)
