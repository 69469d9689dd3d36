"""One sheet as one table: its header, what each column means, and its rows as entries."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

from .cells import NOTE, TOTAL, Context, Name, as_text
from .faults import Entry, Faults, Origin
from .headings import IGNORED, Headings, Meaning, sounds_like_a_rule, texts_of
from .lists import Keyed, is_dated, is_numeric, put
from .schema import Column
from .sheets import Row, Sheet, Unreadable, header_at, require_size
from .spellings import UNITS, CellError, Spellings, may_be_swapped

WHOLE = r"(\d+)(?:[.,]0)?"
SWAPPED = (
    "has some dates as text, so the spreadsheet may have swapped day and month in the others; "
    "check those, and type the text again as dates"
)
RENAME = f"rename it, or put {IGNORED} before it to have it left out"


class HeaderError(ValueError):
    """A sheet has rows, but none that is a header."""


class Binding:
    """Headings with keys are settled after the rest, since they need the other tables' names."""

    def __init__(
        self,
        origin: Origin,
        headings: Headings,
        rows: list[Row],
        separator: str | None,
        faults: Faults,
    ) -> None:
        self.origin, self.rows, self.separator = origin, rows, separator
        self._headings, self._faults = headings, faults
        self.meanings: dict[int, Meaning] = {}
        self.units: dict[str, str] = {}  # that headings give to loads, with the place of each
        self._unsettled: list[int] = []
        self._doubtful: set[int] = set()  # misspelt, so that their cells may mean something else
        self._filled = set[int]().union(*(row.cells for row in rows))
        found = {index: headings.plain(text) for index, text in origin.headings.items()}
        for index, meaning in sorted(
            found.items(), key=lambda each: each[1].rank if each[1] else 0
        ):
            if meaning:
                self._bind(index, meaning)
            elif not origin.headings[index].startswith(IGNORED):
                self._unsettled.append(index)

    @classmethod
    def of(cls, sheet: Sheet, headings: Headings, most: int, faults: Faults) -> Binding | None:
        filled, separator = sheet.load(headings.fit, most)
        if not filled:
            return None
        fit, top = header_at(filled, headings.fit)
        if not fit:
            names = ", ".join(column.name for column in headings.columns if column.hint.shown)
            raise HeaderError(f"no row names its columns: {names}")
        header, rows = filled[top], filled[top + 1 :]
        require_size(sheet.place, len(rows), most, "rows")
        if len(header.cells) > 2:  # printed exports repeat it
            rows = [row for row in rows if row.cells != header.cells]
        origin = Origin(sheet.place, header.number, sheet.lettered, texts_of(header.cells))
        binding = cls(origin, headings, rows, separator, faults)
        for index, cell in header.cells.items():
            if isinstance(cell, Unreadable):
                binding._refuse(index, cell.reason)
        binding._strays()
        binding._foot()
        return binding

    def _refuse(self, index: int, text: str) -> None:
        self._faults.at(self.origin, self.origin.header, index, text)

    def _leave_out(self, what: str) -> None:
        self._faults.notes.append(f"{self.origin.place}: left out {what}")

    def _strays(self) -> None:
        """Cells under no heading. Past a CSV file's last, they mean that the row has slipped."""
        last = max(self.origin.headings)
        for row in self.rows if self.separator and max(self._filled, default=0) > last else []:
            if max(row.cells) > last:
                text = f"has more cells than headings; quote a value that holds {self.separator!r}"
                self._faults.at(self.origin, row.number, None, text)
                row.cells.clear()  # whatever else is wrong with it follows from that
                self._faults.lost = True
        for index in sorted(self._filled - self.origin.headings.keys()):
            self._leave_out(f"{self.origin.named(index)}, which has no heading")

    def _foot(self) -> None:
        """Totals and notes under a table would pass for records that have little but an id."""
        at = self.origin.column_of("id")
        rows = self.rows = [row for row in self.rows if row.cells.keys() & self.origin.headings]
        full = [place for place, row in enumerate(rows) if len(row.cells) > 1]
        end = len(full)
        if (
            at is not None
            and 0 < end == full[-1] + 1 < len(rows)
            and rows[end].number > rows[end - 1].number + 1
        ):
            text = "may be a note; delete it, or else the empty row above it"
            self._faults.at(self.origin, rows[end].number, at, text)
            del rows[end:]
        if at is not None:
            self._notes(at, bool(full))
        at = min(self.origin.headings) if at is None else at
        if len(rows) > 1 and TOTAL.fullmatch(as_text(rows[-1].cells.get(at))):
            self._refuse_name(rows.pop(), at, "a row of totals")

    def _notes(self, at: int, wide: bool) -> None:
        """Last rows that read like notes, where no id above them does."""

        def is_note(row: Row) -> bool:
            text = as_text(row.cells.get(at))
            return bool(NOTE.fullmatch(text)) and (wide or not text[0].isalnum())

        foot = [*takewhile(lambda row: len(row.cells) == 1 and is_note(row), reversed(self.rows))]
        if 0 < len(foot) < len(self.rows) and not any(map(is_note, self.rows[: -len(foot)])):
            self._refuse_name(foot[-1], at, "a note")

    def _refuse_name(self, row: Row, at: int, what: str) -> None:
        text = f"may be {what}; delete it, or else put the name in double quotes"
        typed = " (three on each side, in a text editor)" * bool(self.separator)
        self._faults.at(self.origin, row.number, at, text + typed)

    def _bind(self, index: int, meaning: Meaning) -> None:
        key = (meaning.column.name, *meaning.path)
        if (rival := self.origin.columns.setdefault(key, index)) == index:
            self.meanings[index] = meaning
        elif key == ("id",) and meaning.rank > self.meanings[rival].rank:
            self._leave_out(self.origin.named(index))
        else:
            self._refuse(index, f"means the same as {self.origin.named(rival)}; keep one")

    def cells(self, index: int) -> Iterator[Any]:
        return (row.cells[index] for row in self.rows if index in row.cells)

    def _unknown(self, index: int, heading: str) -> None:
        absent = [
            each
            for each in self._headings.columns
            if self.origin.column_of(each.name) is None and not each.hint.derived
        ]
        column, ruled = self._headings.resembled(heading, absent), not self._faults.of_a_plan
        if column and (ruled or column in absent):
            self._refuse(index, f"{heading!r:.60} looks like {column.name}; {RENAME}")
            if column in absent:  # so that its absence is not a fault as well
                self._bind(index, Meaning(column))
                self._doubtful.add(index)
        elif ruled and sounds_like_a_rule(heading):
            self._refuse(index, f"{heading!r:.60} looks like a rule, but is none; {RENAME}")
        elif index in self._filled:
            self._leave_out(self.origin.named(index))

    def settle(self, context: Context) -> None:
        unknown = []
        for index in self._unsettled:
            heading = self.origin.headings[index]
            try:
                if labelled := self._headings.labelled(heading, context):
                    self.units[labelled[1]] = self.origin.place
                    if self.origin.column_of(labelled[0].name) is None:
                        self._bind(index, Meaning(labelled[0]))
                elif meaning := self._headings.keyed(heading, context):
                    self._bind(index, meaning)
                else:
                    unknown.append(index)
            except CellError as error:
                self._refuse(index, f"{error}; {RENAME}")
        for index in unknown:
            self._unknown(index, self.origin.headings[index])

    def show(self, spellings: Spellings) -> None:
        """Offer its cells as evidence of how numbers and dates are written."""
        for index, meaning in self.meanings.items():
            if is_numeric(meaning.column.cell):
                spellings.numbers.append(partial(self.cells, index))
            if is_dated(meaning.column.cell):
                spellings.dates.append(partial(self.cells, index))
                if may_be_swapped(self.cells(index)):
                    self._refuse(index, SWAPPED)

    def ids(self, context: Context) -> list[str] | None:
        """Whole numbers lose the .0 that an export gave them."""
        index = self.origin.columns.get(("id",))
        if index is None:
            return None
        texts = [as_text(cell) for cell in self.cells(index)]
        whole = [found[1] for text in texts if (found := re.fullmatch(WHOLE, text))]
        if whole != texts and len(set(whole)) == len(texts):
            for row, text in zip(
                (row for row in self.rows if index in row.cells), whole, strict=True
            ):
                row.cells[index] = text
        ids = []
        for cell in self.cells(index):
            try:
                ids.append(str(Name().read(cell, context)))
            except CellError:
                continue  # reported with its row
        return ids

    def _store(self, entry: Entry, meaning: Meaning, cell: Any, context: Context) -> None:
        column: Column = meaning.column
        if meaning.path and isinstance(column.cell, Keyed):
            value = column.cell.value(cell, context)
        else:
            value = column.cell.read(cell, context)
        if meaning.unit and isinstance(value, int | float):
            if abs(value) > 1e9:
                raise CellError("is too long a time")
            value *= UNITS[meaning.unit]
        put(entry, (column.name, *meaning.path), value)

    def entries(self, context: Context) -> list[Entry]:
        entries = []
        meanings = {at: each for at, each in self.meanings.items() if not each.column.hint.derived}
        for number, cells in self.rows:
            entry = Entry(self.origin, number)
            for index, cell in cells.items():
                if meaning := meanings.get(index):
                    try:
                        self._store(entry, meaning, cell, context)
                    except CellError as error:
                        entry.faulty.add(meaning.column.name)
                        if index not in self._doubtful:
                            self._faults.at(self.origin, number, index, str(error))
            if entry or entry.faulty:
                entries.append(entry)
        return entries
