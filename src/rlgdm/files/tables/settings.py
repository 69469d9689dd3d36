"""The sheet of single values: a row for each, with its name and then its value."""

import re
from typing import Any

from rlgdm.errors import InputError

from ..documents import VERSION, require_version
from .binding import Binding
from .cells import Choice, Name, Number, as_text
from .faults import Faults, Origin
from .headings import IGNORED, Headings, key_of
from .schema import SETTINGS, Column, Hint
from .sheets import Row, Sheet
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


class Settings:
    def __init__(self, sheet: Sheet | None) -> None:
        self._sheet = sheet
        self._separator: str | None = None
        self._rows: list[Row] = []
        if sheet:
            self._rows, self._separator = sheet.load(self._fit, MOST_SETTINGS)
        # Each with its row, its name, and its value's column and cell.
        self._pairs: list[tuple[int, str, int, Any]] = []
        first = [key_of(as_text(cell)) for row in self._rows[:1] for cell in row.cells.values()]
        across = len(self._rows) == 2 and len(first) > 2 and HEADER[1] not in first
        if across and len(self._rows[1].cells) > 2:
            names, (number, values) = self._rows[0].cells, self._rows[1]
            self._pairs = [(number, as_text(names[at]), at, values.get(at)) for at in names]
            self._rows = []
        for number, cells in self._rows:
            at = min(cells)
            if key_of(as_text(cells.get(at + 1))) != HEADER[1]:
                self._pairs.append((number, as_text(cells[at]), at + 1, cells.get(at + 1)))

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
        for number, row in self._rows if self._separator == "," else []:
            if as_text(row.get(min(row) + 2)).isdecimal():
                faults.at(Origin(place), number, min(row) + 2, "quote a value that holds ','")
        headings = Headings(SETTINGS, [*STAMP, *columns, *SPELLINGS])
        return Binding(origin, headings, [Row(0, cells)], self._separator, faults)
