"""The model's own faults, traced back to the cells that they came from."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rlgdm.errors import InputError, said
from rlgdm.records import Record

from .faults import Entry, Faults
from .grids import CELLS
from .schema import Form, singular


def _traced(document: Entry, path: tuple[Any, ...]) -> tuple[list[Entry], tuple[Any, ...]]:
    """The entries along a path, and what is left of it after the last."""
    entries, rest = [document], path
    value: Any = document
    for depth, key in enumerate(path, 1):
        try:
            value = value[key]
        except LookupError, TypeError:
            break
        if isinstance(value, Entry):
            entries, rest = [*entries, value], path[depth:]
    if len(entries) == 1 and len(path) > 1:  # a table whose rows became plain values
        for index, entry in enumerate(document.rows.get(path[0], [])):
            if path[1] in (index, entry.get("id")):
                rest = (CELLS, *path[2:]) if CELLS in entry else ([*entry][-1],)
                return [document, entry], rest
    return entries, rest


class Judge:
    def __init__(self, form: Form, document: Entry, faults: Faults) -> None:
        self._form, self._document, self._faults = form, document, faults
        self._dropped: set[str] = set()  # ids

    def _rows(self, table: str) -> list[Entry]:
        value = self._document.rows.get(table, self._document.get(table))
        return [e for e in (value if isinstance(value, list) else [value]) if isinstance(e, Entry)]

    def _of_a_value(self, error: ErrorDetails) -> None:
        entries, rest = _traced(self._document, error["loc"])
        entry, name = entries[-1], rest[0] if rest else ""
        tables = self._form.tables
        if name in entry.faulty or (not name and (entry.faulty or self._faults.lost)):
            return
        if len(entries) == 1 and name in tables:
            lacking = error["type"] in ("missing", "too_short")
            title = tables[name].title
            text = (
                f"the table {title} is missing or empty" if lacking else f"{title}: {said(error)}"
            )
            if not (lacking and self._faults.lost):
                self._faults.general(text)
            entry.faulty.add(name)
        elif error["type"] != "missing" or len(rest) > 1:
            text = said(error, quoting=True)
            self._faults.add(entry, rest or entry.column_in(text), text)
        elif len(entries) == 1:
            self._faults.add(entry, name, f"the setting {name} is needed")
        elif name in tables:
            self._faults.add(entry, "id", f"has no row in {tables[name].title}")
        else:
            self._faults.require(entry, name)

    def _labels(self) -> dict[str, Entry]:
        """Each row by what the model's messages call it, such as `customer A` or `leave #2`."""
        labels = {}
        for table in self._form.tables:
            for number, entry in enumerate(self._rows(table), 1):
                for kind in (table, singular(table), f"{table},"):
                    labels[f"{kind} #{number}"] = entry
                    labels[f"{kind} {entry.label or entry.get('id', '')}".strip()] = entry
                for part in entry.parts():
                    if part is not entry and part.label:
                        labels[f"{table} {entry.get('id')}, {part.label}"] = part
        return labels

    def _located(self, messages: list[str]) -> Iterator[tuple[Entry | None, str, str]]:
        labels = self._labels()
        for message in messages:
            cuts = [found.start() for found in re.finditer(r"[:, ]", message[:500])]
            cut = next((cut for cut in reversed(cuts) if message[:cut] in labels), 0)
            entry, rest = labels[message[:cut]] if cut else None, message[cut:].lstrip(":, ")
            column = (entry or self._document).column_in(rest) if cut else ""
            first = re.split(r"\W", message)[0]
            if not cut and self._document.origin.column_of(first) is not None:
                entry, column = self._document, first
            yield entry, column, rest

    def _of_the_whole(self, error: ErrorDetails) -> None:
        """Beside other faults, only those that cannot follow from them."""
        cause, alone = error.get("ctx", {}).get("error"), not self._faults
        messages = cause.faults if isinstance(cause, InputError) else [said(error)]
        dropped = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, self._dropped))})(?!\w)")
        suspect = {id(e) for e in self._document.parts() if any(p.faulty for p in e.parts())}
        suspect.discard(id(self._document))
        for entry, column, text in self._located(messages):
            if entry is None:
                if alone:
                    self._faults.general(text)
            elif id(entry) not in suspect and not (self._dropped and dropped.search(text)):
                self._faults.add(entry, column, text)

    def _clear_faulty(self) -> None:
        """The rest of a row stays, since others may refer to its id or its skills."""
        for entry in self._document.parts():
            for name in entry.faulty:
                entry.pop(name, None)

    def _drop_faulty(self, errors: list[ErrorDetails]) -> None:
        places = {error["loc"][:2] for error in errors}
        for table in self._form.tables:
            if isinstance(rows := self._document.get(table), list) and self._rows(table) == rows:
                self._document[table] = [
                    e for at, e in enumerate(rows) if (table, at) not in places
                ]
                gone = (e for at, e in enumerate(rows) if (table, at) in places)
                self._dropped |= {str(entry["id"]) for entry in gone if "id" in entry}

    def _validated(self) -> tuple[Record | None, list[ErrorDetails]]:
        try:
            return self._form.model.model_validate(self._document), []
        except ValidationError as error:
            return None, error.errors(include_url=False)

    def record(self) -> Record | None:
        record, errors = self._validated()
        for error in errors:
            if error["loc"]:
                self._of_a_value(error)
        # The faults that span rows show only once every row is sound.
        if errors and errors[0]["loc"]:
            self._clear_faulty()
            errors = self._validated()[1]
        if errors and errors[0]["loc"]:
            self._drop_faulty(errors)
            errors = self._validated()[1]
        if errors and not (errors[0]["loc"] or self._document.faulty or self._faults.lost):
            self._of_the_whole(errors[0])
        return record


def judged(form: Form, document: Entry, faults: Faults) -> Record:
    record = Judge(form, document, faults).record()
    faults.raise_any()
    assert record is not None, "a fault was lost"
    return record
