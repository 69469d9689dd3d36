"""A list of costs as a column for each name in another table."""

from rlgdm.files.tables.cells import Name, Number
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.lists import Keyed
from rlgdm.files.tables.schema import Document, Hint


def costs_hint(meaning: str, kind: str) -> Hint:
    return Hint(meaning, aliases="cost", cell=Keyed((Name((kind,)),), Number()), spread=True)


def flatten_costs(rows: list[Document], ids: list[str]) -> None:
    for row in rows:
        row["costs"] = dict(zip(ids, row["costs"], strict=True))


def nest_costs(rows: list[Entry], ids: list[str], faults: Faults) -> None:
    for row in rows:
        if isinstance(costs := row.get("costs"), dict) and "costs" not in row.faulty:
            if lacking := [name for name in ids if name not in costs]:
                faults.add(row, ("costs", lacking[0]), f"has no cost for {lacking[0]}")
            row["costs"] = [costs.get(name, 0) for name in ids]
