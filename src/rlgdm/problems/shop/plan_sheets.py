"""A schedule as tables: its operations in the plan's order, and each machine's list of work."""

import math
from functools import cached_property, partial

from rlgdm.errors import InputError
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, PlanForms
from rlgdm.files.tables.sheets import SHEET_ROWS

from .data import Pin, Placement, Shop, ShopPlan
from .rules import Rules

COLUMNS = {
    "job": Hint("Its id.", "jobs", "order"),
    "step": Hint("Counted from 1."),
    "name": Hint("Of the operation.", derived=True),
    "machine": Hint("Where it runs.", "machines"),
    "start": Hint("When it begins. If empty, the operation is not yet placed."),
    "end": Hint(
        "Clear it after you change the start or the machine, and it is worked out again.",
        optional=True,
    ),
}


class _Tables:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self._shop)

    def flatten(self, document: Document, by_machine: bool) -> None:
        shop, rows = self._shop, document["operations"]
        products = {product.id: product.operations for product in shop.products}
        routings = {job.id: job.operations or products[job.product or ""] for job in shop.jobs}
        for row in rows:
            row["name"] = routings[row["job"]][row["step"] - 1].name or None
        if by_machine:
            order = {machine.id: number for number, machine in enumerate(shop.machines)}
            rows.sort(
                key=lambda row: (order[row["machine"]], type(row["start"]) is str, row["start"])
            )

    def _end(self, pin: Pin, task: int, machine: int) -> object:
        """Where it may not run, it is given its shortest duration, for the checker to object."""
        rules = self._rules
        record, start = rules.tasks[task], rules.times.number(pin.start or 0, "start")
        end = start + record.durations.get(machine, min(record.durations.values()))
        if record.pausable and machine in record.durations:
            paused = rules.earliest_end(record, machine, start, pausable=True)
            end = paused if paused < math.inf else end
        return rules.times.moment(end)

    def nest(self, document: Entry, faults: Faults) -> None:
        seen: dict[int, Entry] = {}
        rows = document.get("operations", [])
        rows[:] = [
            e for e in rows if "start" in e or e.faulty or e.origin.column_of("start") is None
        ]
        for row in rows:
            if not faults.require(row, "job", "step", "machine", "start") or row.faulty:
                continue
            try:
                pin = Pin.from_dict(row)
            except InputError:
                continue  # the plan's own model names the cell
            try:
                task, machine = self._rules.locate(pin, "step")
                if seen.setdefault(task, row) is not row:
                    raise InputError(f"step: this operation is in row {seen[task].row} too")
                row["end"] = row["end"] if "end" in row else self._end(pin, task, machine)
                for name in ("start", "end"):
                    self._rules.times.number(getattr(pin, name) or 0, name)
            except InputError as error:
                column, _, text = str(error).partition(": ")
                faults.add(row, column, text)
        for row in rows:
            row.faulty |= {"end"} if row.faulty else set()


def plan_forms(shop: Shop, report: object) -> PlanForms:
    tables = _Tables(shop)

    def form(title: str, meaning: str, first: str) -> Form:
        table = Hint(meaning, title=title, most=SHEET_ROWS)
        hints: Hints = {
            ShopPlan: {"operations": table},
            Placement: {first: COLUMNS[first]} | COLUMNS,
        }
        return Form(
            ShopPlan, hints, partial(tables.flatten, by_machine=first != "job"), tables.nest
        )

    forms = [
        form("Schedule", "A row for each operation.", "job"),
        form("By machine", "The same rows, as each machine's list of work.", "machine"),
    ]
    ids = {kind: [each.id for each in getattr(shop, kind)] for kind in ("jobs", "machines")}
    start = shop.start
    return PlanForms(forms, ids, None if isinstance(start, int | float) else start)
