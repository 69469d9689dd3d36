"""From sheets to a document of entries, which the model then judges."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from rlgdm.records import Record

from .binding import RENAME, Binding, HeaderError
from .cells import Context
from .faults import Entry, Faults, Origin
from .grids import Grid
from .headings import IGNORED, Headings, key_of, lookalike, sounds_like_a_rule
from .judging import judged
from .names import Names
from .schema import SETTINGS, Form, Shape, Table, singular
from .settings import SPELLINGS, STAMP, Settings
from .sheets import Sheet
from .spellings import CellError, Spellings

GUIDE = "Guide"


def table_named(name: str, form: Form) -> str | None:
    """The table that a sheet's name means. Exports add the workbook's, as in `ward - Staff`."""
    titles = {SETTINGS: SETTINGS} | {each.title: each.name for each in form.tables.values()}
    keys = {key_of(title): table for title, table in titles.items()}
    for each in form.tables.values():
        for alias in filter(None, each.hint.aliases.split(",")):
            keys.setdefault(key_of(alias), each.name)
    if not name.startswith(IGNORED):
        for key in map(key_of, (name, name.rpartition("-")[2])):
            if table := keys.get(key) or keys.get(f"{key}s") or keys.get(singular(key)):
                return table
    return None


def table_like(name: str, form: Form, present: Iterable[str] = ()) -> str | None:
    titles = {SETTINGS.capitalize(): SETTINGS} | {e.title: e.name for e in form.tables.values()}
    absent = [title for title, table in titles.items() if table not in set(present)]
    title = None if name.startswith(IGNORED) else lookalike(name, titles, absent)
    return title and titles[title]


def sorted_out(form: Form, sheets: Sequence[Sheet], faults: Faults) -> dict[str, Sheet]:
    """By table."""
    found: dict[str, Sheet] = {}
    others = []
    for sheet in sheets:
        if not (table := table_named(sheet.name, form)):
            others.append(sheet)
        elif found.setdefault(table, sheet) is not sheet:
            faults.general(f"{found[table].place} and {sheet.place} are both the {table}; keep one")
    for sheet in others:
        if table := table_like(sheet.name, form, found):
            faults.general(f"{sheet.place} looks like the table {table}; {RENAME}")
            found.setdefault(table, sheet)
        elif sheet.name.startswith(IGNORED) or key_of(sheet.name).endswith(key_of(GUIDE)):
            continue
        elif sounds_like_a_rule(sheet.name):
            faults.general(f"{sheet.place} looks like a table of rules, but is none; {RENAME}")
        else:
            faults.notes.append(f"left out {sheet.place}")
    return found


class Reader:
    def __init__(self, form: Form, names: Mapping[str, Iterable[str]], faults: Faults) -> None:
        self._form, self._names, self._faults = form, Names(names), faults
        self._given = set(names)
        self._contexts: dict[str | None, Context] = {}
        self.start: datetime.date | None = None

    def _context(self, separator: str | None) -> Context:
        """Files with one separator are taken to come from one program, and to spell alike."""
        if separator not in self._contexts:
            spellings = Spellings(separator, self.start)
            self._contexts[separator] = Context(self._names, spellings, self.start)
        return self._contexts[separator]

    def _define(self, bindings: dict[str, Binding], settings: Binding) -> None:
        for name, binding in bindings.items():
            ids = binding.ids(self._context(binding.separator))
            if ids and name not in self._given:
                self._names.define(name, ids)
        owners = {name for table in self._form.tables.values() for name in table.owners}
        self._names.unlisted = owners - self._names.exact.keys()
        for index, meaning in settings.meanings.items():
            if meaning.column.hint.defines:
                with suppress(CellError):
                    listed = meaning.column.cell.read(next(settings.cells(index)), Context())
                    self._names.define(meaning.column.name, map(str, listed))

    def _read_settings(self, settings: Binding) -> Entry:
        for index, meaning in settings.meanings.items():
            if meaning.column in SPELLINGS:
                with suppress(CellError):
                    choice = meaning.column.cell.read(next(settings.cells(index)), Context())
                    for context in self._contexts.values():
                        key = "mark" if meaning.column is SPELLINGS[0] else "order"
                        setattr(context.spellings, key, choice)
        [document] = settings.entries(self._context(settings.separator)) or [
            Entry(settings.origin, 0)
        ]
        for column in (*STAMP, *SPELLINGS):
            document.pop(column.name, None)
        if isinstance(start := document.get("start"), datetime.date):
            for context in self._contexts.values():
                context.start = start
        return document

    def _unique(self, entries: list[Entry]) -> list[Entry]:
        first: dict[str, Entry] = {}
        kept = []
        for entry in entries:
            name = entry.get("id")
            if isinstance(name, str) and first.setdefault(name, entry) is not entry:
                self._faults.add(entry, "id", f"{name} is in row {first[name].row} too")
            else:
                kept.append(entry)
        return kept

    def _hand_over(self, table: Table, entries: list[Entry], document: Entry) -> None:
        """Give each row to its owner. An owner that has no table of its own is made."""
        owners = {name: {e.get("id"): e for e in document.get(name, [])} for name in table.owners}
        links = [singular(name) for name in table.owners]
        for entry in entries:
            named = [name for name, link in zip(table.owners, links, strict=True) if link in entry]
            if len(named) != 1:
                if not entry.faulty & set(links):
                    wanted = " or ".join(f"a {link}" for link in links)
                    self._faults.add(
                        entry, links[-1], f"must name {wanted}" + ", not both" * bool(named)
                    )
                continue
            name = entry.pop(singular(named[0]))
            if not isinstance(name, str):
                self._faults.add(entry, singular(named[0]), "must be one name")
                continue
            if name not in owners[named[0]]:
                owner = owners[named[0]][name] = Entry(entry.origin, entry.row)
                owner["id"] = name
                document.setdefault(named[0], []).append(owner)
            owners[named[0]][name].setdefault(table.name, []).append(entry)

    def _place(self, table: Table, entries: list[Entry], document: Entry) -> None:
        if table.shape in (Shape.NAMES, Shape.PAIRS, Shape.MAPPING):
            names = [column.name for column in table.columns]
            entries = [entry for entry in entries if self._faults.require(entry, *names)]
            rows = [[entry[name] for name in names] for entry in entries]
            document.rows[table.name] = entries
            if table.shape is Shape.MAPPING:
                document[table.name] = dict(rows)
            else:
                document[table.name] = [row[0] for row in rows] if len(names) == 1 else rows
        elif table.owners:
            self._hand_over(table, entries, document)
        else:
            document[table.name] = entries

    def _require_one_unit(self, bindings: Iterable[Binding]) -> None:
        units = {unit: place for binding in bindings for unit, place in binding.units.items()}
        if len(units) > 1:
            places = " and ".join(f"{unit} in {place}" for unit, place in units.items())
            self._faults.general(f"loads are in {places}; use one, or add the setting measures")

    def document(self, sheets: Mapping[str, Sheet], stated: Settings) -> Entry:
        form, faults = self._form, self._faults
        settings, bindings = stated.binding(form.settings, faults), {}
        for name, table in form.tables.items():
            if name in sheets and table.shape is not Shape.GRID:
                headings = Headings(name, table.columns)
                try:
                    if binding := Binding.of(sheets[name], headings, table.most, faults):
                        bindings[name] = binding
                except HeaderError as error:
                    faults.at(Origin(sheets[name].place), None, None, str(error))
                    faults.lost = True
        self._define(bindings, settings)
        for binding in (settings, *bindings.values()):
            binding.settle(self._context(binding.separator))
        self._require_one_unit(bindings.values())
        sources: dict[str, Binding | Grid] = {
            name: bindings.get(name) or Grid(sheets[name], table, self._context(None), faults)
            for name, table in form.tables.items()
            if name in bindings or (name in sheets and table.shape is Shape.GRID)
        }
        for source in (settings, *sources.values()):
            source.show(self._context(source.separator).spellings)
        document = self._read_settings(settings)
        for name, source in sources.items():
            table = form.tables[name]
            entries = source.entries(self._context(source.separator))
            if table.shape is Shape.GRID or table.columns[0].required:  # a rule's id is a label
                entries = self._unique(entries)
            if entries or table.required:
                self._place(table, entries, document)
        return document


def read_tables(
    form: Form,
    sheets: Mapping[str, Sheet],
    faults: Faults,
    *,
    settings: Settings | None = None,
    names: Mapping[str, Iterable[str]] | None = None,
    start: datetime.date | None = None,
    given: Mapping[str, Any] | None = None,
) -> Record:
    """`names` and `start` are a problem's, for its plan. `given` fields need no reading."""
    reader = Reader(form, names or {}, faults)
    reader.start = start
    document = reader.document(sheets, settings or Settings(None))
    form.nest(document, faults)
    for name, table in form.tables.items():
        if table.shape is Shape.RECORD and isinstance(entries := document.get(name), list):
            document[name] = entries[0]
            for entry in entries[1:]:
                faults.at(Origin(entry.origin.place), entry.row, None, "this table has one row")
    document |= given or {}
    return judged(form, document, faults)
