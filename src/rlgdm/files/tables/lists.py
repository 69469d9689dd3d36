"""The cells that hold several values: lists, values by name, and small records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .cells import NOTHING, Cell, Context, Name, as_text
from .names import split, unquoted
from .spellings import CellError

COMMAS = r"[,;\n]"
OUTSIDE_NUMBERS = r"[;\n]|,(?!\d)|(?<!\d),"
BEFORE_NO_YEAR = r"[;\n]|,(?! ?\d{4}(?![\d/.-]))"  # leaves March 3, 2027 whole


def _is_nothing(value: object) -> bool:
    return isinstance(value, str) and value.lower() == NOTHING


def _is_one_name(cell: Cell, text: str, context: Context) -> bool:
    """Such as Smith, J."""
    return isinstance(cell, Name) and text == context.names.meant(text, cell.kinds)


@dataclass(frozen=True)
class Listed(Cell):
    item: Cell
    separator: str = COMMAS
    joiner: str = ", "
    compound = True

    def described(self) -> str:
        return f"list of: {self.item.described()}" if self.joiner == ", " else self.item.described()

    def parse(self, value: Any, context: Context) -> list[Any]:
        if _is_nothing(value):
            return []
        parts = [value]
        if isinstance(value, str) and not _is_one_name(self.item, value, context):
            parts = split(value, BEFORE_NO_YEAR if self.item.dated else self.separator)
            if isinstance(self.item, Name) and self.item.blanks:  # each has its own place
                parts = [part or self.item.blanks[0] for part in parts]
        items = (self.item.parse(part, context) for part in parts if part != "")
        return [each for item in items for each in (item if type(item) is tuple else [item])]

    def spelt(self, value: Sequence[Any], careful: bool) -> Any:
        items = [self.item.spelt(each, careful) for each in value]
        return items[0] if len(items) == 1 else self.joiner.join(map(as_text, items)) or NOTHING


Path = tuple[str, ...]


@dataclass(frozen=True)
class Keyed(Cell):
    """Values by name, as `kg: 800, m3: 6`. With two kinds of key, `Monday: kg: 800`."""

    keys: tuple[Name, ...]
    leaf: Cell
    # What may stand with no colon: a value, or a name whose value is 1.
    alone: Literal["value", "name"] | None = None
    compound = True

    def described(self) -> str:
        return self.leaf.described() if self.alone == "value" else "name: number, …"

    def path(self, parts: Sequence[str], context: Context) -> Path:
        if len(parts) > len(self.keys) or not all(parts):
            raise CellError(f"expected at most {len(self.keys)} names before a value")
        return tuple(key.parse(p, context) or "" for key, p in zip(self.keys, parts, strict=False))

    def value(self, value: Any, context: Context) -> Any:
        return {} if _is_nothing(value) else self.leaf.read(value, context)

    def parse(self, value: Any, context: Context) -> Any:
        text = as_text(value)
        if _is_nothing(value):
            return {}
        if self.alone == "value":
            # A name has a space after its colon, or no digit before it: 1:30 is a value.
            parts = split(text, r":\s|(?<!\d):")
            if len(parts) == 1:
                return self.leaf.parse(value, context)
        if self.alone == "name" and _is_one_name(self.keys[0], text, context):
            return {text: 1}
        values: dict[str, Any] = {}
        for item in filter(None, split(text, OUTSIDE_NUMBERS)):
            *parts, last = split(item, ":", len(self.keys))
            if not parts and self.alone != "name":
                raise CellError(f"expected name: number (found {item!r:.60})")
            leaf = self.value(last, context) if parts else 1
            put(values, self.path(parts or [last], context), leaf)
        return values

    def spelt(self, value: Any, careful: bool) -> Any:
        if not isinstance(value, dict):
            return value
        if not value:
            return NOTHING
        items = []
        for path, leaf in leaves(value):
            keys = [Name().spelt(key, careful) for key in path]
            bare = self.alone == "name" and leaf == 1
            items.append(": ".join(keys if bare else [*keys, as_text(leaf)]))
        return ", ".join(items)


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from leaves(each, (*path, key))
    else:
        yield path, NOTHING if value == {} else value


def put(values: dict[str, Any], path: Path, leaf: Any) -> None:
    for key in path[:-1]:
        values = values.setdefault(key, {})
        if not isinstance(values, dict):
            raise CellError(f"{key} is given both whole and in parts")
    if path[-1] in values:
        raise CellError(f"{path[-1]} is given twice")
    values[path[-1]] = leaf


@dataclass(frozen=True)
class Joined(Cell):
    """A record's fields in order, as `A: 2`. The last may be left out."""

    fields: tuple[tuple[str, Cell], ...]
    compound = True

    def described(self) -> str:
        return ": ".join(name for name, _ in self.fields)

    def parse(self, value: Any, context: Context) -> dict[str, Any]:
        parts = [value]
        if isinstance(value, str) and unquoted(value) is None:
            whole = _is_one_name(self.fields[0][1], value, context)
            parts = [value] if whole else split(value, ":", len(self.fields) - 1)
        pairs = zip(self.fields, parts, strict=False)
        return {name: cell.parse(part, context) for (name, cell), part in pairs}

    def spelt(self, value: dict[str, Any], careful: bool) -> str:
        parts = (cell.spelt(value[name], careful) for name, cell in self.fields if name in value)
        return ": ".join(map(as_text, parts))


def is_dated(cell: Cell) -> bool:
    if isinstance(cell, Joined):
        return any(each.dated for _, each in cell.fields)
    return is_dated(cell.item) if isinstance(cell, Listed) else cell.dated


def is_numeric(cell: Cell) -> bool:
    return cell.leaf.numeric if isinstance(cell, Keyed) else cell.numeric
