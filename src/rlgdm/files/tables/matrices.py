"""A matrix by name or by position, as a grid's rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from .faults import Entry, Faults
from .grids import CELLS, CORNER, TWIN
from .schema import Document
from .sheets import MOST_CELLS, require_size

IN_ORDER = "from / to, all places"  # the corner of a matrix that is held by position


def _labels(ids: Sequence[Any]) -> list[str]:
    last = {str(name): position for position, name in enumerate(ids)}
    return [str(name) + TWIN * (last[str(name)] != at) for at, name in enumerate(ids)]


def flatten_matrix(document: Document, name: str, ids: Sequence[str]) -> None:
    matrix, labels = document.get(name), _labels(ids)
    if isinstance(matrix, Mapping):
        document[name] = [{"id": key, CELLS: row} for key, row in matrix.items()]
    elif matrix:
        document[name] = [
            {"id": label, CELLS: dict(zip(labels, row, strict=True)), CORNER: IN_ORDER}
            for label, row in zip(labels, matrix, strict=True)
        ]


def _mirror(matrix: dict[str, dict[str, Any]]) -> bool:
    """Fill in a triangle whose other half is empty or, among three places or more, all zeros."""
    names = set(matrix).union(*matrix.values())
    blanks = (0,) * (len(names) > 2)
    ends = {
        a: {b for b, each in row.items() if each not in blanks} - {a} for a, row in matrix.items()
    }
    if len(names) < 2 or sorted(len(ends.get(a, ())) for a in names) != list(range(len(names))):
        return False
    arcs = [(a, b) for a, row in ends.items() for b in row]
    if any(a in ends.get(b, ()) for a, b in arcs):
        return False
    for a, b in arcs:
        matrix.setdefault(b, {})[a] = matrix[a][b]
    return True


def nest_matrix(
    document: Entry, name: str, ids: Sequence[Any], faults: Faults, positional: bool = False
) -> None:
    """Rows and columns are matched by their labels, in whatever order they stand."""
    if not (entries := document.get(name)):
        return
    matrix, labels = {entry["id"]: entry[CELLS] for entry in entries}, _labels(ids)
    origin = entries[0].origin
    if _mirror(matrix):
        faults.notes.append(f"{origin.place}: half is given, so each way is taken to be the same")
    document[name], document.rows[name] = matrix, entries
    listed = set(matrix).intersection(set().union(*matrix.values()))
    lacking = [label for label in labels if label not in listed]
    if positional and lacking:
        faults.at(origin, None, None, f"has no row and column for {lacking[0]}")
        faults.lost = True
        del document[name]
    elif positional or (entries[0].get(CORNER) == IN_ORDER and not lacking):
        require_size(origin.place, len(labels) ** 2, MOST_CELLS, "cells")
        document[name] = [[matrix[a].get(b, 0 if a == b else None) for b in labels] for a in labels]
        by_id = {entry["id"]: entry for entry in entries}
        document.rows[name] = [by_id.get(label, entries[0]) for label in labels]
        for position, label in enumerate(labels):
            if (CELLS, label) in origin.columns:
                origin.columns[CELLS, position] = origin.columns[CELLS, label]
