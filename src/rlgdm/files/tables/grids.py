"""A table whose headings are names or days, such as a matrix or a roster."""

from collections.abc import Iterator
from typing import Any

from .binding import Binding
from .cells import Context, Day, Duration, Name, as_text
from .faults import Entry, Faults, Origin
from .headings import IGNORED, Headings, texts_of
from .names import unquoted
from .schema import Column, Hint, Table, singular
from .sheets import SHEET_ROWS, Row, Sheet, Unreadable, header_at
from .spellings import CellError, Spellings

CELLS = "cells"  # an entry's values, by heading
CORNER = "corner"
TWIN = " (first)"  # after an id that two rows share


def _pairs(table: Table) -> Headings:
    """The same values, with a row for each."""
    ends, value = table.columns[0].cell, table.columns[1].cell
    timed = isinstance(value, Duration)
    labels = "minutes,duration,travel time" if timed else "km,miles,cost,distance km"
    columns = [
        Column("from", ends, Hint("", aliases="origin")),
        Column("to", ends, Hint("", aliases="destination")),
        Column("value", value, Hint("", aliases=f"{singular(table.name)},{labels}")),
    ]
    return Headings(table.name, columns)


class Grid:
    def __init__(self, sheet: Sheet, table: Table, context: Context, faults: Faults) -> None:
        self._table, self._context, self._faults = table, context, faults
        self._across = table.hint.across or table.columns[0].cell
        self._pairs = _pairs(table)
        filled, self.separator = sheet.load(self.fit, SHEET_ROWS)
        self._listed: Binding | None = None
        self._rows: list[Row] = []
        self._header: dict[int, Any] = {}
        self.origin = Origin(sheet.place, lettered=sheet.lettered)
        self.fitness, top = header_at(filled, self.fit)
        if self.fitness:
            (self.origin.header, self._header), self._rows = filled[top], filled[top + 1 :]
            self.origin.headings = texts_of(self._header)
            if self._lists_pairs(filled[top]):
                self._listed = Binding(self.origin, self._pairs, self._rows, self.separator, faults)
        elif any(len(row.cells) > 1 for row in filled):
            what = "dates" if isinstance(self._across, Day) else "ids"
            faults.at(self.origin, None, None, f"no row has the {what} that head its columns")
            faults.lost = True

    def is_headed_by_days(self, dated: bool) -> bool:
        """By dates or by 0, 1, 2 …, and not just a row of some other table that holds one."""
        texts = list(self.origin.headings.values())[1:]
        days = [text for text in texts if self._fits(text) > dated / 2]
        counted = dated or days == [str(day) for day in range(len(days))]
        return counted and 2 * len(days) >= len(texts) > 0

    def _lists_pairs(self, row: Row) -> bool:
        if not isinstance(self._across, Name):
            return False
        meanings = (self._pairs.plain(as_text(cell)) for cell in list(row.cells.values())[:9])
        ends = {each.column.name for each in meanings if each} >= {"from", "to"}
        return ends and not self._context.names.meant("from", self._across.kinds)

    def _fits(self, text: str) -> float:
        if isinstance(self._across, Name):
            name = text.removesuffix(TWIN)
            return bool(self._context.names.meant(name, self._across.kinds))
        value = self._table.columns[1].cell
        if not text.isdecimal() and self._context.names.meant(text, getattr(value, "kinds", ())):
            return 0
        try:
            dated = bool(Spellings().date(text))
        except CellError:
            dated = True
        return 1 if dated else text.isdecimal() / 1000  # dates come before any row of numbers

    def fit(self, row: Row) -> float:
        if self._lists_pairs(row):
            return SHEET_ROWS
        cells = (cell for at, cell in row.cells.items() if at)
        return sum(map(self._fits, {unquoted(cell) or as_text(cell) for cell in cells}))

    def _values(self) -> Iterator[Any]:
        return (cell for row in self._rows for cell in list(row.cells.values())[1:])

    def show(self, spellings: Spellings) -> None:
        if self._listed:
            self._listed.show(spellings)
        elif isinstance(self._across, Day):
            spellings.dates.append(self._header.values)
        else:
            spellings.numbers.append(self._values)

    def _from_pairs(self, listed: Binding, context: Context) -> list[Entry]:
        listed.settle(context)
        rows: dict[str, Entry] = {}
        for pair in listed.entries(context):
            if self._faults.require(pair, "from", "to") and "value" in pair:
                row = rows.setdefault(pair["from"], Entry(self.origin, pair.row))
                row.setdefault("id", pair["from"])
                if row.setdefault(CELLS, {}).setdefault(pair["to"], pair["value"]) != pair["value"]:
                    self._faults.add(pair, "value", "an earlier row gives this pair another value")
        if self.origin.column_of("value") is None:
            self._faults.at(self.origin, self.origin.header, None, "no column is called value")
            self._faults.lost = True
        return list(rows.values())

    def _keys(self, left: int, context: Context) -> dict[int, Any]:
        """Beside days, other headings are a planner's own notes and totals."""
        keys: dict[int, Any] = {}
        for at, cell in self._header.items():
            dated = isinstance(self._across, Day)
            if at <= left or as_text(cell).startswith(IGNORED):
                continue
            if dated and not (self._fits(as_text(cell)) or isinstance(cell, Unreadable)):
                continue
            try:
                key = self._across.read(cell, context)
                if self.origin.columns.setdefault((CELLS, key), at) != at:
                    raise CellError("heads an earlier column too")
                keys[at] = key
            except CellError as error:
                self._faults.at(self.origin, self.origin.header, at, str(error))
        return keys

    def entries(self, context: Context) -> list[Entry]:
        if self._listed:
            return self._from_pairs(self._listed, context)
        left = min((min(row.cells) for row in self._rows), default=0)
        self.origin.columns["id",] = left
        keys, entries = self._keys(left, context), []
        label, value = (column.cell for column in self._table.columns)
        last = max(self._header, default=0)
        for number, cells in self._rows:
            if as_text(cells.get(left)).startswith(IGNORED):
                continue
            if (
                left not in cells
                and isinstance(self._across, Day)
                and number == self.origin.header + 1
            ):
                continue  # the days of the week
            entry = Entry(self.origin, number)
            entry |= {CELLS: {}, CORNER: self.origin.headings.get(left)}
            for at, cell in cells.items():
                try:
                    if at == left:
                        entry["id"] = label.read(cell, context)
                    elif at in keys:
                        entry[CELLS][keys[at]] = value.read(cell, context)
                    elif at not in self._header and (at < last or self.separator):
                        raise CellError("lies under no heading")
                except CellError as error:
                    entry.faulty.add("id" if at == left else CELLS)
                    self._faults.at(self.origin, number, at, str(error))
            if "id" in entry:
                entries.append(entry)
            elif "id" not in entry.faulty:
                self._faults.add(entry, "id", "the row has no name")
        return entries
