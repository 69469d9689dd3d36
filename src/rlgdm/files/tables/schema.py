"""The tables and columns of a record, worked out from its data model."""

import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from rlgdm.records import Holds, Record

from .cells import Cell, Choice, Clock, Date, Day, Duration, Flag, Moment, Name, Number
from .lists import Joined, Keyed, Listed
from .sheets import MOST_ROWS

if TYPE_CHECKING:
    from .faults import Entry, Faults
    from .sheets import Page

SETTINGS = "settings"
Document = dict[str, Any]


class Shape(Enum):
    """What a field is, where it is a table."""

    RECORDS = auto()
    RECORD = auto()  # one row
    NAMES = auto()  # a column of ids
    PAIRS = auto()
    MAPPING = auto()  # an id and a value
    GRID = auto()  # rows by name, and columns by name or by day


@dataclass(frozen=True)
class Hint:
    """What a field means, and whatever its type does not tell."""

    meaning: str
    names: str = ""  # the kinds that it refers to, with a slash between those of nested keys
    aliases: str = ""  # other headings, between commas
    strict: bool = True  # whether it must be one of those
    coins: bool = False  # whether they are known only from such fields, as skills are
    defines: bool = False  # a setting that lists the names of a kind
    cell: Cell | None = None  # needed where the model has no such field
    in_cell: bool = False  # a record or a list of them that is not a table
    spread: bool = False  # written as a column for each key
    shown: bool = True  # if not, it is read but never written
    optional: bool = False  # where the model needs it, but the table's hook can supply it
    derived: bool = False  # written but never read
    format: str | None = None
    title: str | None = None  # a table's, if not the field's name
    shape: Shape | None = None
    across: Cell | None = None  # a grid's headings
    most: int | None = None  # rows
    row: type[Record] | None = None  # a table's columns, if they are not its records' fields


Hints = Mapping[type[Record], Mapping[str, Hint | str | None]]  # None leaves a field out


@dataclass(frozen=True)
class Column:
    name: str
    cell: Cell
    hint: Hint
    required: bool = False
    default: Any = None


@dataclass
class Table:
    name: str  # its field
    hint: Hint
    shape: Shape
    columns: list[Column]
    required: bool = False
    most: int = MOST_ROWS
    owners: list[str] = field(default_factory=list)  # the tables whose records its rows are part of

    @property
    def title(self) -> str:
        return self.hint.title or self.name.replace("_", " ").capitalize()


def singular(name: str) -> str:
    return name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s")


def _unwrapped(annotation: Any) -> tuple[list[Any], Holds | None]:
    """The types that it allows, without None, and its mark."""
    if get_origin(annotation) is Annotated:
        inner, *marks = get_args(annotation)
        types, holds = _unwrapped(inner)
        return types, next((mark for mark in marks if isinstance(mark, Holds)), holds)
    if get_origin(annotation) in (Union, UnionType):
        parts = [_unwrapped(each) for each in get_args(annotation) if each is not NoneType]
        return [each for types, _ in parts for each in types], parts[0][1]
    return [annotation], None


def _is_record(kind: Any) -> bool:
    return get_origin(kind) is None and issubclass(kind, Record)


def _annotation(info: FieldInfo) -> Any:
    return Annotated[info.annotation, None, *info.metadata]


@dataclass(frozen=True)
class Form:
    """A record as tables. The hooks reshape what a planner would lay out otherwise."""

    model: type[Record]
    hints: Hints
    flatten: Callable[[Document], None] = lambda document: None
    nest: Callable[[Entry, Faults], None] = lambda document, faults: None
    dress: Callable[[Page], None] = lambda page: None

    def _fields(self, model: type[Record]) -> Iterator[tuple[str, Hint, FieldInfo | None]]:
        """In the order of the hints. A field with no hint is an error, so none is unreachable."""
        hints: dict[str, Hint | str | None] = {}
        for base in reversed(model.__mro__):
            hints |= self.hints.get(base, {})
        infos = {info.alias or name: info for name, info in model.model_fields.items()}
        if unexplained := infos.keys() - hints.keys():
            raise LookupError(f"{model.__name__} has no hint for {', '.join(unexplained)}")
        for name, hint in hints.items():
            if hint is not None:
                yield name, Hint(hint) if isinstance(hint, str) else hint, infos.get(name)

    def _cell(self, annotation: Any, hint: Hint) -> Cell:
        types, holds = _unwrapped(annotation)
        kinds = [tuple(each.split()) for each in hint.names.split("/")]
        names = [Name(each, hint.strict, hint.coins) for each in kinds]
        kind, origin = types[-1], get_origin(types[-1])
        if holds:
            return {
                Holds.MINUTES: Duration(),
                Holds.CLOCK: Clock(),
                Holds.DATE: Date(),
                Holds.DAY: Day(kinds[0]),
                Holds.MOMENT: Moment(),
            }[holds]
        if origin is list:
            item = self._cell(get_args(kind)[0], hint)
            nested = isinstance(item, Listed)
            return Listed(Listed(names[0], r" or |\|", " or ") if nested else item)
        if origin is dict:
            return Keyed(tuple(names), Number(), "value" if len(types) > 1 else None)
        if origin is Literal:
            return Choice(get_args(kind))
        if _is_record(kind):
            return Joined(tuple((each.name, each.cell) for each in self._columns(kind, {})))
        return {str: names[0], bool: Flag()}.get(kind, Number())

    def _table(self, name: str, hint: Hint, info: FieldInfo, tables: dict[str, Table]) -> bool:
        """Add the field's table, if it is one."""
        kind = _unwrapped(info.annotation)[0][-1]
        item = _unwrapped(get_args(kind)[0])[0][0] if get_origin(kind) is list else kind
        shape, item = hint.shape, hint.row or item
        if not shape and _is_record(item) and not (hint.in_cell or hint.cell):
            shape = Shape.RECORD if item is kind else Shape.RECORDS
        if shape and name not in tables:
            limits = (getattr(each, "max_length", None) for each in info.metadata)
            most = hint.most or next(filter(None, limits), MOST_ROWS)
            table = tables[name] = Table(name, hint, shape, [], info.is_required(), most)
            own = Column("id", Name(), Hint("Its name."), required=True)
            named = Name(tuple(hint.names.split()), hint.strict)
            if shape in (Shape.RECORD, Shape.RECORDS):
                table.columns = self._columns(item, tables, name)
            elif shape is Shape.PAIRS:
                table.columns = [
                    Column(end, named, Hint("One end."), True) for end in ("from", "to")
                ]
            elif shape is Shape.GRID:
                table.columns = [
                    Column("id", named, hint),
                    Column("value", hint.cell or named, hint),
                ]
            elif shape is Shape.MAPPING:
                cell = self._cell(get_args(kind)[1], hint)
                label = "members" if isinstance(cell, Listed) else singular(name)
                table.columns = [own, Column(label, cell, Hint("What it stands for."), True)]
            else:
                table.columns = [own]
        return bool(shape)

    def _columns(
        self, model: type[Record], tables: dict[str, Table], owner: str | None = None
    ) -> list[Column]:
        columns = []
        for name, hint, info in self._fields(model):
            if info is None:
                columns.append(Column(name, hint.cell or Number(), hint))
            elif not self._table(name, hint, info, tables):
                default = (
                    None if info.is_required() else info.get_default(call_default_factory=True)
                )
                cell = hint.cell or self._cell(_annotation(info), hint)
                columns.append(Column(name, cell, hint, info.is_required(), default))
            elif owner:
                link = Hint(f"The {singular(owner)} that this row belongs to.")
                table = tables[name]
                table.columns.insert(
                    len(table.owners), Column(singular(owner), Name((owner,)), link)
                )
                table.owners.append(owner)
                table.required = False
        return columns

    @cached_property
    def _layout(self) -> tuple[list[Column], dict[str, Table]]:
        tables: dict[str, Table] = {}
        settings = self._columns(self.model, tables)
        order = list(tables)
        # A table comes after those that it is part of.
        after = {name: max(map(order.index, [name, *each.owners])) for name, each in tables.items()}
        order.sort(key=lambda name: (after[name], bool(tables[name].owners)))
        return settings, {name: tables[name] for name in order}

    @property
    def settings(self) -> list[Column]:
        return self._layout[0]

    @property
    def tables(self) -> dict[str, Table]:
        return self._layout[1]


class PlanForms(NamedTuple):
    """The tables of one problem's plans."""

    forms: list[Form]  # first a row for each assignment, then any view that can be edited too
    names: Mapping[str, list[str]]  # the problem's ids, by kind
    start: datetime.date | None = None
