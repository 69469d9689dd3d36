"""A sheet as it is read, and a page as it is written, whatever holds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rlgdm.errors import InputError

MOST_CELLS = 5_000_000  # in a sheet or a CSV file
MOST_COLUMNS = 16_384  # as in a spreadsheet
MOST_ROWS = 200_000  # in a table that has no limit of its own
SHEET_ROWS = 1_048_000  # nearly all that a spreadsheet holds
LONGEST_CELL = 32_767
HEADER_WITHIN = 30  # rows that are not empty, so that titles may stand above it


class Unreadable(NamedTuple):
    """A cell that is neither empty nor a value."""

    reason: str


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[int, Any]  # by column, from 0 and in order; without the empty ones


Fit = Callable[[Row], float]  # how much a row looks like the header


class Rows(NamedTuple):
    filled: list[Row]
    separator: str | None = None  # of a CSV file


class Sheet(NamedTuple):
    name: str
    place: str  # as messages call it
    load: Callable[[Fit, int], Rows]  # refuses a table far above that many rows
    lettered: bool = True  # whether its columns are known as A, B …


def require_size(place: str, count: int, most: int, unit: str) -> None:
    if count > most:
        raise InputError(f"{place} has more than the limit of {most:,} {unit}")


def require_rows(place: str, count: int, most: int) -> None:
    require_size(place, count - HEADER_WITHIN, most, "rows")


def header_at(rows: Sequence[Row], fit: Fit) -> tuple[float, int]:
    """The fit and the position of the first row that fits best."""
    fits = [fit(row) for row in rows[:HEADER_WITHIN]] or [0]
    return max(fits), fits.index(max(fits))


class Heading(NamedTuple):
    label: Any
    note: str = ""
    choices: tuple[str, ...] = ()
    derived: bool = False  # worked out from the rest, and never read
    textual: bool = False  # so that a spreadsheet leaves 007 as it is typed
    format: str | None = None


@dataclass
class Page:
    name: str
    headings: list[Heading]
    rows: list[list[Any]]
    locked: bool = False  # only for reading
    filters: bool = True
    colours: dict[str, str] = field(default_factory=dict)  # of the cells that hold each text

    def records(self) -> list[dict[str, Any]]:
        labels = [str(heading.label) for heading in self.headings]
        return [dict(zip(labels, row, strict=True)) for row in self.rows]


def require_readable(pages: Sequence[Page]) -> None:
    """Refuse to write what could not be read back."""
    cells = 0
    for page in pages:
        for row in page.rows:
            cells += len(row) - row.count(None)
            longest = max((len(cell) for cell in row if type(cell) is str), default=0)
            if longest > LONGEST_CELL:
                require_size(f"a cell of {page.name}", longest, LONGEST_CELL, "characters")
        require_size(page.name, len(page.rows), SHEET_ROWS, "rows")
    require_size("as tables, this", cells, MOST_CELLS, "cells")
