"""Where each value came from, so that every fault names its sheet, row and column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rlgdm.errors import InputError

SHOWN_LINES = 50
SHOWN_ROWS = 8


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@dataclass(eq=False)
class Origin:
    """A table as it lies in its sheet."""

    place: str
    header: int = 0  # its row
    lettered: bool = True
    headings: dict[int, str] = field(default_factory=dict)
    columns: dict[tuple[Any, ...], int] = field(default_factory=dict)  # by name and keys
    # Settings are read as one row. This gives the row and column where each really lies.
    cells: dict[int, tuple[int, int]] = field(default_factory=dict)

    def column_of(self, *path: Any) -> int | None:
        """The column that holds the most of a path into a record."""
        for length in range(len(path), 0, -1):
            if path[:length] in self.columns:
                return self.columns[path[:length]]
        return next((at for key, at in self.columns.items() if key[:1] == path[:1]), None)

    def named(self, column: int) -> str:
        heading = " ".join(self.headings.get(column, "")[:40].split())
        if not self.lettered:
            return f"{'setting' if self.cells else 'column'} {heading}"
        at = self.cells[column][1] if column in self.cells else column
        return f"column {letters(at)}" + f" ({heading})" * bool(heading)


class Entry(dict[str, Any]):
    """A record's values, as they were read from one row."""

    def __init__(self, origin: Origin, row: int) -> None:
        self.origin, self.row = origin, row
        self.label: str | None = None  # what the model's messages call it, if not its id
        self.faulty: set[str] = set()  # its columns that have a fault
        self.rows: dict[str, list[Entry]] = {}  # of its tables that have become plain values

    def parts(self) -> Iterator[Entry]:
        """Itself, and the rows of other tables that it holds."""
        yield self
        for value in self.values():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Entry):
                    yield from each.parts()

    def column_in(self, message: str) -> str:
        """The column that a message names, or else the one whose value it quotes."""
        known = [key[0] for key in self.origin.columns if key[0] != "id"]
        for word in re.findall(r"\w+", message):
            if word in known and not re.search(rf"\b(no|the) {word}\b", message):
                return str(word)
        quoted = [
            (len(text), name)
            for name, value in self.items()
            for text in map(str, value if isinstance(value, list | dict) else [value])
            if name != "id" and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", message)
        ]
        return max(quoted, default=(0, ""))[1]


class Faults:
    """Those of one column that read alike are listed together."""

    def __init__(self, of_a_plan: bool = False) -> None:
        self.of_a_plan = of_a_plan  # which holds no rules, has no settings, and may be partial
        self._rows: dict[tuple[Origin | None, int | None, str], dict[int, None]] = defaultdict(dict)
        self.notes: list[str] = []
        self.lost = False  # whether rows could not be read, so that others cannot be judged

    def __bool__(self) -> bool:
        return bool(self._rows)

    def general(self, text: str) -> None:
        self._rows[None, None, text] = {}

    def at(self, origin: Origin, row: int | None, column: int | None, text: str) -> None:
        if column in origin.cells:
            row = origin.cells[column][0] * origin.lettered
        self._rows[origin, column, text].update({row: None} if row else {})

    def add(self, entry: Entry, path: str | tuple[Any, ...], text: str) -> None:
        path = (path,) if isinstance(path, str) else path
        entry.faulty.add(path[0] if path else "")
        self.at(entry.origin, entry.row, entry.origin.column_of(*path), text)

    def require(self, entry: Entry, *names: str) -> bool:
        """Whether it has these values."""
        for name in names:
            if name not in entry and name not in entry.faulty:
                if entry.origin.column_of(name) is None:
                    entry.faulty.add(name)
                    self.at(entry.origin, entry.origin.header, None, f"no column is called {name}")
                else:
                    self.add(entry, name, "is empty, but is needed")
        return all(name in entry for name in names)

    def merge(self, first: Entry, later: Entry, whole: str) -> None:
        """Two rows of one record must agree."""
        first.faulty |= later.faulty
        for name, value in later.items():
            if first.setdefault(name, value) != value:
                self.add(later, name, f"differs from row {first.row}, which is of the same {whole}")

    def _lines(self) -> Iterator[tuple[str, int, str]]:
        for (origin, column, text), listed in self._rows.items():
            rows = sorted(listed)
            place = [origin.place] if origin else []
            if len(rows) > 2 and rows[-1] - rows[0] < len(rows):
                place.append(f"rows {rows[0]} to {rows[-1]}")
            elif rows:
                more = f" and {len(rows) - SHOWN_ROWS} more" * (len(rows) > SHOWN_ROWS)
                numbers = ", ".join(map(str, rows[:SHOWN_ROWS]))
                place.append(f"row{'s' * (len(rows) > 1)} {numbers}{more}")
            if origin and column is not None:
                place.append(origin.named(column))
            line = f"{', '.join(place)}: {text}" if place else text
            yield origin.place if origin else "", min(rows, default=0), line

    def raise_any(self) -> None:
        if lines := [line for *_, line in sorted(self._lines())]:
            rest = len(lines) - SHOWN_LINES
            shown = [*lines[:SHOWN_LINES], *[f"and {rest:,} more"] * (rest > 0)]
            heading = [f"{len(lines):,} faults"] * (len(lines) > 1)
            raise InputError("\n  ".join([*heading, *shown]), lines)
