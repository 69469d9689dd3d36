"""Data frames and lists of records as sheets."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from .sheets import Row, Rows, Sheet, require_rows


def is_table(value: object) -> bool:
    records = isinstance(value, list | tuple) and all(isinstance(each, Mapping) for each in value)
    return records or hasattr(value, "itertuples")


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        # In nanoseconds, a time would become a bare number.
        timed = value.dtype.kind in "mM"
        value = (value.astype(f"{value.dtype.kind}8[us]") if timed else value).tolist()
    if isinstance(value, Decimal):  # as databases give numbers
        value = float(value)
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list | tuple | set | Mapping):
        return dict(value) if isinstance(value, Mapping) else list(value)
    if type(value).__name__ == "NAType" or value != value:  # pandas' ways to leave a cell empty
        return None
    return value.to_pydatetime() if hasattr(value, "to_pydatetime") else value


def _columns(table: Any, grid: bool) -> list[tuple[Any, list[Any]]]:
    if not hasattr(table, "itertuples"):
        keys = dict.fromkeys(key for record in table for key in record)
        return [(key, [_plain(record.get(key)) for record in table]) for key in keys]
    columns = []
    named = any(name is not None and name not in table.columns for name in table.index.names)
    labels = (grid and set(table.index) & set(table.columns)) or table.index.dtype.kind not in "iu"
    for label, column in (
        table.reset_index(allow_duplicates=True) if named or (grid and labels) else table
    ).items():
        values = [_plain(value) for value in column]
        moments = [value for value in values if isinstance(value, datetime.datetime)]
        # A frame has no type for dates, so a column of midnights is one of dates.
        if all(each.time() == datetime.time() and not each.tzinfo for each in moments):
            values = [v.date() if isinstance(v, datetime.datetime) else v for v in values]
        columns.append((_plain(label), values))
    return columns


def _row(number: int, cells: Iterable[Any]) -> Row:
    return Row(number, {at: cell for at, cell in enumerate(cells) if cell is not None})


def sheet_of(name: str, table: Any, grid: bool = False) -> Sheet:
    """Its rows count from 1."""

    def load(_: object, most: int) -> Rows:
        require_rows(name, len(table), most)
        columns = _columns(table, grid)
        lines = zip(*([label, *values] for label, values in columns), strict=True)
        return Rows([row for number, line in enumerate(lines) if (row := _row(number, line)).cells])

    return Sheet(name, name, load, lettered=False)


def settings_sheet(values: Sequence[tuple[str, Any]]) -> Sheet:
    rows = [_row(number, (name, _plain(value))) for number, (name, value) in enumerate(values)]
    return Sheet("settings", "settings", lambda *_: Rows(rows), lettered=False)
