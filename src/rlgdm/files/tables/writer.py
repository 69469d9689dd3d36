"""From a record to pages that read back as the same record."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rlgdm.records import Record

from .binding import WHOLE
from .cells import NOTE, Cell, Choice, Context, Flag, Name, as_text
from .grids import CELLS, CORNER
from .headings import IGNORED, Headings
from .lists import Keyed, Listed, leaves
from .names import Names, quoted
from .schema import SETTINGS, Column, Document, Form, Shape, Table, singular
from .settings import HEADER, SPELLINGS, STAMP
from .sheets import Heading, Page, require_size
from .spellings import CellError


def choices_of(cell: Cell) -> tuple[str, ...]:
    return cell.options if isinstance(cell, Choice) else ("yes", "no") * isinstance(cell, Flag)


def default_of(column: Column) -> str:
    """What an empty cell means, where the model says."""
    if column.required:
        return "needed"
    return (
        ""
        if column.default in (None, [], {})
        else as_text(column.cell.spelt(column.default, False))
    )


def _heading(column: Column, label: str | None = None) -> Heading:
    hint, cell = column.hint, column.cell
    default = default_of(column)
    usage = "Needed." if column.required else f"If empty: {default}." * bool(default)
    note = f"{hint.meaning}\n\n{cell.described().capitalize()}. {usage}".strip()
    if hint.derived:
        note = f"{hint.meaning}\n\nOnly for reading: a change here has no effect."
    textual = isinstance(cell.item if isinstance(cell, Listed) else cell, Name)
    return Heading(label or column.name, note, choices_of(cell), hint.derived, textual, hint.format)


def _rows_of(table: Table, document: Document) -> list[Document]:
    value = document.get(table.name) or []
    if table.owners:
        return [
            {singular(name): owner["id"], **row}
            for name in table.owners
            for owner in document.get(name, [])
            for row in owner.get(table.name, [])
        ]
    names = [column.name for column in table.columns]
    if table.shape is Shape.NAMES:
        return [{"id": name} for name in value]
    if table.shape in (Shape.PAIRS, Shape.MAPPING):
        pairs = value.items() if isinstance(value, dict) else value
        return [dict(zip(names, pair, strict=True)) for pair in pairs]
    return [value] if isinstance(value, dict) else value


class Writer:
    def __init__(self, context: Context) -> None:
        self._context = context

    def _cells(self, column: Column, values: Iterable[Any]) -> list[Any]:
        cell, context, known = column.cell, self._context, dict[str, Any]()
        if column.hint.derived:
            return list(values)
        cells: list[Any] = []
        for value in values:
            if value is None or value == column.default:
                cells.append(None)
            elif isinstance(value, str):
                cells.append(
                    known.get(value) or known.setdefault(value, cell.written(value, context))
                )
            else:
                cells.append(cell.written(value, context))
        return cells

    def _keyed_label(self, column: Column, path: tuple[str, ...], headings: Headings) -> str:
        plain = ": ".join([column.name, *(Name().spelt(key, False) for key in path)])
        try:
            meaning = headings.plain(plain) or headings.keyed(plain, self._context)
        except CellError:
            meaning = None
        if meaning and meaning[:2] == (column, path):
            return plain
        return ": ".join([column.name, *map(quoted, path)])

    def _spread(
        self, column: Column, values: list[Any], headings: Headings
    ) -> Iterator[tuple[Heading, list[Any]]]:
        rows = [{} if each in (None, column.default) else dict(leaves(each)) for each in values]
        for path in dict.fromkeys(path for row in rows for path in row) or [()]:
            label = self._keyed_label(column, path, headings) if path else None
            yield _heading(column, label), [row.get(path) for row in rows]

    def table(self, table: Table, rows: list[Document]) -> Page:
        require_size(f"the table {table.title}", len(rows), table.most, "rows")
        columns: list[tuple[Heading, list[Any]]] = []
        for column in table.columns:
            values = [row.get(column.name) for row in rows]
            if column.hint.derived and values.count(None) == len(values):
                continue
            if column.hint.spread and isinstance(column.cell, Keyed):
                columns += self._spread(column, values, Headings(table.name, table.columns))
            elif column.hint.shown:
                cells = self._cells(column, values)
                # The reader takes an id of 7.0 among whole numbers for 7.
                if column.name == "id" and all(re.fullmatch(WHOLE, c or "0") for c in cells):
                    cells = [quoted(c) if c and not c.isdecimal() else c for c in cells]
                columns.append((_heading(column), cells))
        lines = [list(line) for line in zip(*(cells for _, cells in columns), strict=True)]
        for line, row in zip(lines, rows, strict=True):
            if line.count(None) == len(line):  # an empty row would not be read
                at, name = next((i, h.label) for i, (h, _) in enumerate(columns) if h.label in row)
                line[at] = row[name]
        foot = [cell for cell in lines[-1] if cell is not None] if len(lines) > 1 else []
        if foot and foot == [rows[-1].get("id")] and NOTE.fullmatch(as_text(foot[0])):
            lines[-1] = [cell and quoted(cell) for cell in lines[-1]]  # lest it pass for a note
        return Page(table.title, [heading for heading, _ in columns], lines)

    def _label(self, cell: Cell, name: Any) -> Any:
        label = cell.written(name, self._context)
        return quoted(name) if as_text(label).startswith(IGNORED) else label

    def grid(self, table: Table, rows: list[Document], corner: str) -> Page:
        """Each row has its id, and its cells as pairs of a heading and a value."""
        names, cell = (column.cell for column in table.columns)
        across, known = table.hint.across or names, dict[Any, Any]()
        keys = list(dict.fromkeys(key for row in rows for key in row[CELLS]))
        if across is names:
            order = {row["id"]: number for number, row in enumerate(rows)}
            keys.sort(key=lambda key: order.get(key, len(order)))
        lines = []
        for row in rows:
            values = row[CELLS]
            for value in set(values.values()) - known.keys():
                known[value] = cell.written(value, self._context)
            cells = [known[values[key]] if key in values else None for key in keys]
            lines.append([self._label(names, row["id"]), *cells])
        first = Heading(
            rows[0].get(CORNER, corner) if rows else corner, table.hint.meaning, textual=True
        )
        textual, format = isinstance(cell, Name), table.hint.format
        headings = [
            Heading(self._label(across, key), textual=textual, format=format) for key in keys
        ]
        return Page(table.title, [first, *headings], lines, filters=False)

    def settings(self, columns: list[Column], document: Document) -> Page:
        rows = []
        for column in (*STAMP, *columns, *SPELLINGS):
            value = document.get(column.name)
            shown = None if value in (None, []) else column.cell.written(value, self._context)
            rows.append([column.name, shown, column.hint.meaning])
        return Page(SETTINGS.capitalize(), list(map(Heading, HEADER)), rows, filters=False)


def pages_of(
    form: Form,
    record: Record,
    stamp: Document | None = None,
    names: Mapping[str, Iterable[str]] | None = None,
    start: datetime.date | None = None,
) -> list[Page]:
    """With a `stamp`, the settings come first. `names` and `start` are as for reading."""
    document = record.model_dump(mode="json", exclude_none=True)
    form.flatten(document)
    rows = {name: _rows_of(table, document) for name, table in form.tables.items()}
    context = Context(Names(names))
    for name, table in form.tables.items():
        ids = [row["id"] for row in rows[name] if "id" in row]
        if ids and table.shape is not Shape.GRID and name not in (names or {}):
            context.names.define(name, ids)
    for column in form.settings:
        if column.hint.defines:
            context.names.define(column.name, document.get(column.name, []))
    writer = Writer(context)
    pages = [writer.settings(form.settings, stamp | document)] if stamp else []
    first = getattr(record, "start", start)
    context.start = first if isinstance(first, datetime.date) else None
    for name, table in form.tables.items():
        if table.shape is Shape.GRID:
            pages.append(
                writer.grid(table, rows[name], "person" if table.hint.across else "from / to")
            )
        elif rows[name] or (table.hint.shown and not rows.get(singular(name))):
            pages.append(writer.table(table, rows[name]))
    for page in pages:
        form.dress(page)
    return pages
