"""The sheet of single values: a row for each, with its name and then its value."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlgdm.errors import InputError

from ..documents import VERSION, require_version
from .binding import Binding
from .cells import Choice, Name, Number, as_text
from .faults import Faults, Origin
from .headings import IGNORED, Headings, key_of
from .schema import SETTINGS, Column, Hint
from .sheets import Row, Rows, Sheet
from .spellings import MARKS, ORDERS

MOST_SETTINGS = 1_000
HEADER = ("setting", "value", "meaning")
STAMP = [
    Column("problem", Name(), Hint("The kind of problem.", aliases="kind")),
    Column("version", Number(), Hint("Of the format."), default=VERSION),
]
SPELLINGS = [
    Column("decimal_mark", Choice(MARKS), Hint("Only if nothing else tells what 1,234 means.")),
    Column("date_order", Choice(ORDERS), Hint("Only if nothing else tells what 03/04/2027 means.")),
]


class Pair(NamedTuple):
    row: int
    name: str
    column: int  # of its value
    cell: Any


def _columns(row: Row) -> dict[str, int]:
    return {key_of(as_text(cell)): at for at, cell in row.cells.items()}


def _lie_across(rows: list[Row]) -> bool:
    """A row of names above a row of values, as a data frame is saved."""
    if len(rows) != 2 or HEADER[1] in _columns(rows[0]):
        return False
    names, values = ([as_text(cell) for cell in row.cells.values()] for row in rows)
    worded = not any(re.search(r"\d", name) for name in names)
    return worded and (values[0][0].isdecimal() or min(len(names), len(values)) > 2)


def _across(rows: list[Row]) -> Iterator[Pair]:
    for at, name in rows[0].cells.items():
        yield Pair(rows[1].number, as_text(name), at, rows[1].cells.get(at))


def _down(rows: list[Row]) -> Iterator[Pair]:
    """Under no header, a value is the next cell that is filled."""
    header: dict[str, int] = {}
    for row in rows:
        number, cells = row
        if len(cells) > 1 and HEADER[1] in _columns(row) and not header:
            header = _columns(row)
            continue
        if (at := header.get(HEADER[0], min(cells))) not in cells:
            at = min(cells)
        further = (each for each in cells if each > at and cells[each] != cells[at])
        beside = header[HEADER[1]] if header else next(further, at + 1)
        name, cell = as_text(cells[at]), cells.get(beside)
        if len(cells) == 1 and (found := re.fullmatch(r"([\w ]+)[:=] *(\d.*)", name)):
            yield Pair(number, found[1], at, found[2])
        elif cell != cells[at]:  # which is a title, merged across
            yield Pair(number, name, beside, cell)


class Settings:
    def __init__(self, sheet: Sheet | None) -> None:
        self._sheet = sheet
        rows, self._separator = sheet.load(self._fit, MOST_SETTINGS) if sheet else Rows([])
        self._rows = rows
        self._pairs = list(_across(rows) if _lie_across(rows) else _down(rows))

    @staticmethod
    def _fit(row: Row) -> float:
        first = as_text(row.cells[min(row.cells)])
        words = [key_of(as_text(cell)) for cell in row.cells.values()]
        return (HEADER[1] in words) + (len(words) > 1 and bool(re.fullmatch(r"[\w -]+", first)))

    def stated(self, name: str) -> str | None:
        values = (cell for _, label, _, cell in self._pairs if key_of(label) == key_of(name))
        return next((as_text(cell) for cell in values if cell is not None), None)

    def require_version(self) -> None:
        version = re.fullmatch(r"(\d{1,9})(?:[.,]0)?", self.stated("version") or "1")
        if not version:
            raise InputError(f"the version must be a whole number (found {self.stated('version')})")
        require_version(int(version[1]))

    def binding(self, columns: list[Column], faults: Faults) -> Binding:
        """As a table of one row."""
        place = self._sheet.place if self._sheet else SETTINGS.capitalize()
        origin = Origin(place, lettered=bool(self._sheet and self._sheet.lettered))
        cells = {}
        for index, (number, name, at, cell) in enumerate(self._pairs):
            if cell is not None and not name.startswith(IGNORED):
                origin.headings[index], origin.cells[index], cells[index] = name, (number, at), cell
        rows = dict(self._rows if self._separator == "," and not _lie_across(self._rows) else [])
        for index, (number, at) in origin.cells.items():
            if as_text(rows.get(number, {}).get(at + 1)).isdecimal():
                faults.at(origin, number, index, "quote a value that holds ','")
        headings = Headings(SETTINGS, [*STAMP, *columns, *SPELLINGS])
        return Binding(origin, headings, [Row(0, cells)], self._separator, faults)
