"""A view's table as the page shows it: no empty columns, and numbers that line up."""

import re
from typing import NamedTuple

from rlgdm.files.views import Dated, Entry, Share, Table, Worded
from rlgdm.files.wording import money

PROSE = 40  # characters, beyond which a column's text may wrap


class Cell(NamedTuple):
    text: str
    value: float | None = None  # to sort by
    bar: bool = False
    alarming: bool = False


class Column(NamedTuple):
    heading: str
    kind: str  # a class in the style sheet
    cells: list[Cell]


class Typeset(NamedTuple):
    table: Table
    anchor: str
    columns: list[Column]


def _column(heading: str, entries: list[Entry]) -> Column:
    numbers = [entry for entry in entries if isinstance(entry, int | float)]
    decimals = 0 if all(abs(number - round(number)) < 1e-9 for number in numbers) else 2

    def cell(entry: Entry) -> Cell:
        if entry is None or isinstance(entry, str):
            return Cell(entry or "")
        if isinstance(entry, Share):
            return Cell(f"{entry.value:.0%}", entry.value, True, entry.value > 1 + 1e-6)
        if isinstance(entry, Worded):
            return Cell(entry.text, entry.value, alarming=entry.alarming)
        return Cell(money(entry) if 0 < abs(entry) < 0.1 else f"{entry:,.{decimals}f}", entry)

    cells = [cell(entry) for entry in entries]
    if any(isinstance(entry, Dated) for entry in entries):
        return Column(heading, "date", cells)
    if any(each.value is not None for each in cells):
        return Column(heading, "number", cells)
    return Column(heading, "prose" if any(len(c.text) > PROSE for c in cells) else "name", cells)


def typeset(table: Table) -> Typeset:
    headings = dict.fromkeys(heading for row in table.rows for heading in row)
    columns = (_column(heading, [row.get(heading) for row in table.rows]) for heading in headings)
    filled = [column for column in columns if any(cell.text for cell in column.cells)]
    return Typeset(table, re.sub(r"\W+", "-", table.title.lower()), filled)
