"""What a family shows of a plan. The report and the pictures draw these, and know no family."""

import datetime
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self


class Fact(NamedTuple):
    """A headline figure."""

    label: str
    value: str
    note: str = ""
    alarming: bool = False


class Share(NamedTuple):
    """Of a capacity or a total, shown as a bar."""

    value: float


class Worded(NamedTuple):
    """A number that reads as text, such as a duration, and still sorts as a number."""

    value: float
    text: str
    alarming: bool = False


class Dated(Worded):
    """A moment, which lines up as text does."""


Entry = str | float | Share | Worded | None


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[dict[str, Entry]]  # by heading; a column with nothing in it is left out
    finds: list[str] = field(default_factory=list)  # what each row is called in the picture
    note: str = ""

    @classmethod
    def of_lines(cls, title: str, lines: list[str], note: str = "") -> Self:
        return cls(title, [{"": line} for line in lines], note=note)


class Place(NamedTuple):
    id: str
    x: float  # or the longitude
    y: float  # or the latitude
    about: str
    layer: int | None = None  # of a depot, in `Map.layers`; None for a customer
    open: bool = False


class Tour(NamedTuple):
    name: str
    about: str
    layer: int
    period: int
    places: list[int]  # its depot, then its stops


@dataclass(frozen=True)
class Map:
    places: list[Place]
    tours: list[Tour]
    layers: list[str]  # from the customers upwards
    periods: list[str]  # at least one, which may have no name
    missed: list[list[int]]  # the places that are not served, in each period
    ground: Literal["plane", "globe", "sketch"]  # a sketch has no true positions


Mark = Literal["met", "unmet", "pinned", "changed"]


class Duty(NamedTuple):
    """One person's day."""

    shift: int | None  # in `Grid.shifts`
    leave: bool = False
    marks: tuple[Mark, ...] = ()
    about: str = ""


class Staffing(NamedTuple):
    """One day of one need for cover."""

    present: int
    gap: int  # below 0 for a shortfall, and above for an excess
    about: str


class ShiftKey(NamedTuple):
    id: str
    about: str
    hours: float


class Day(NamedTuple):
    number: int
    weekday: int  # from 0, a Monday
    date: datetime.date | None


@dataclass(frozen=True)
class Grid:
    days: list[Day]
    shifts: list[ShiftKey]
    lines: dict[str, list[Duty]]  # by person
    cover: dict[str, list[Staffing | None]]  # by need
    frozen: int = 0  # the first day that may change


Span = tuple[float, float]


class Bar(NamedTuple):
    job: int  # in `Gantt.jobs`
    start: float
    end: float
    about: str
    named: Span  # its longest stretch of open time, where its name goes


class Lane(NamedTuple):
    name: str
    load: float | None
    bars: list[Bar]
    setups: list[Span]
    closed: list[Span]


class Order(NamedTuple):
    id: str
    about: str
    due: float | None
    late: bool


@dataclass(frozen=True)
class Gantt:
    lanes: list[Lane]
    jobs: list[Order]
    span: Span
    now: float | None
    unit: str
    unit_seconds: float
    origin: datetime.datetime | None  # the date of time 0


Picture = Map | Grid | Gantt


@dataclass(frozen=True)
class View:
    title: str
    picture: Picture | None
    facts: list[Fact]
    tables: list[Table]
    cost_names: dict[str, str] = field(default_factory=dict)  # by kind, in a planner's words
