"""A location-routing problem of any depth, in the user's own ids and units."""

from collections.abc import Mapping
from functools import cache
from operator import not_
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, model_validator

from rlgdm.errors import InputError
from rlgdm.problems.family import Problem
from rlgdm.problems.fields import AnyMinutes, Names, SomeNames, Whole
from rlgdm.records import Amount, Id, Number, Record

MOST_TABLED = 3_000  # places, whose table of legs takes 36 MB; past this, each leg is worked out
MOST_CUSTOMERS = 10_000
MOST_DEPOTS = 1_000
MOST_VEHICLE_TYPES = 200
MOST_PERIODS = 400
MOST_MEASURES = 8

Value = TypeVar("Value")


def _either(plain: Any, by_name: Any) -> PlainValidator:
    """Chooses by the value's form, so that a fault is reported once, and not for each form."""

    @cache
    def adapter(named: bool) -> TypeAdapter[Any]:
        return TypeAdapter(by_name if named else plain, config=Record.model_config)

    return PlainValidator(lambda value: adapter(isinstance(value, Mapping)).validate_python(value))


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Rounding = Literal["none", "up", "nearest"]
Positive = Annotated[Amount, Field(gt=0)]
Extra = Annotated[Value, Field(exclude_if=not_)]  # a saved file leaves it out while it is unused
# A bare number is of the network's first measure.
Load = Annotated[float | dict[str, float], _either(Amount, dict[Id, Amount])]
# By position (the depots, then the customers) or by id. None or no entry is a missing arc.
Matrix = Annotated[
    list[list[float | None]] | dict[str, dict[str, float | None]],
    _either(list[list[Amount | None]], dict[Id, dict[Id, Amount | None]]),
]


class Place(Record):
    id: Id
    x: Number | None = None
    y: Number | None = None
    latitude: Number | None = None
    longitude: Number | None = None
    earliest: Extra[AnyMinutes] = 0
    latest: AnyMinutes | None = None
    service_time: Extra[AnyMinutes] = 0


class Depot(Place):
    capacity: Load | None = None  # in each period; unlimited when absent
    opening_cost: Amount = 0
    handling_cost: Extra[Load] = 0  # for each unit
    must_be: Annotated[Literal["open", "closed"] | None, BeforeValidator(_lowered)] = None
    echelon: Id | None = None


class Customer(Place):
    demand: Load | None = None  # in every period
    demand_by_period: dict[Id, Load] | None = None
    skip_cost: Amount | None = None  # for each visit left out; it must be served when absent
    depots: SomeNames | None = None  # the only ones that may serve it
    vehicles: SomeNames | None = None  # the only types that it admits


class Vehicle(Record):
    """A type of vehicle. Each vehicle drives one route in a period."""

    id: Id | None = None
    capacity: Load | None = None
    fixed_cost: Amount = 0  # for each route
    distance_cost: Amount = 1  # for each unit of distance
    hourly_cost: Extra[Amount] = 0
    max_duration: AnyMinutes | None = None
    count: Whole | None = None
    home: Id | None = None
    echelon: Id | None = None


class Echelon(Record):
    id: Id
    max_open: Annotated[Whole, Field(ge=1)] | None = None


class Period(Record):
    id: Id
    weight: Positive = 1


class Network(Problem):
    kind: ClassVar[str] = "network"

    depots: Annotated[list[Depot], Field(min_length=1, max_length=MOST_DEPOTS)]
    customers: Annotated[list[Customer], Field(min_length=1, max_length=MOST_CUSTOMERS)]
    vehicle: Vehicle | None = None
    vehicles: Extra[list[Vehicle]] = Field(default_factory=list, max_length=MOST_VEHICLE_TYPES)
    echelons: Extra[list[Echelon]] = Field(default_factory=list)  # the last serves the customers
    periods: Extra[list[Period]] = Field(default_factory=list, max_length=MOST_PERIODS)
    measures: Extra[Names] = Field(default_factory=list, max_length=MOST_MEASURES)
    max_open: Annotated[Whole, Field(ge=1)] | None = None
    rounding: Rounding = "none"  # of each leg's distance cost
    road_factor: Positive | None = None
    decimals: Annotated[Whole, Field(le=6)] | None = None  # at which a distance is cut off
    speed: Positive | None = None  # in units of distance an hour
    distances: Matrix | None = None
    times: Matrix | None = None  # in minutes

    @property
    def places(self) -> list[Depot | Customer]:
        return [*self.depots, *self.customers]

    @property
    def fleet(self) -> list[Vehicle]:
        return [self.vehicle] if self.vehicle else self.vehicles

    @property
    def tiers(self) -> list[Echelon]:
        """The echelons from the customers upwards. A position in this list is a *level*."""
        return self.echelons[::-1] or [Echelon(id="depots", max_open=self.max_open)]

    @property
    def period_weights(self) -> dict[str | None, float]:
        """A network without periods has one, with no id."""
        return {period.id: period.weight for period in self.periods} or {None: 1.0}

    @property
    def has_time_rules(self) -> bool:
        return any(each.latest is not None or each.earliest for each in self.places) or any(
            each.hourly_cost or each.max_duration is not None for each in self.fleet
        )

    @property
    def has_missing_arcs(self) -> bool:
        for matrix in (self.distances, self.times):
            if isinstance(matrix, dict):
                ids = {place.id for place in self.places}
                given = {
                    start: {end for end, value in matrix[start].items() if value is not None}
                    for start in ids
                }
                if any(ids - ends - {start} for start, ends in given.items()):
                    return True
            elif matrix and any(row.count(None) > (row[i] is None) for i, row in enumerate(matrix)):
                return True
        return False

    @property
    def is_tabled(self) -> bool:
        """Whether the search holds every leg in a table."""
        return (self.distances, self.times) != (None, None) or len(self.places) <= MOST_TABLED

    @property
    def is_plain(self) -> bool:
        """Whether capacities and costs by distance are its only rules, which is far quicker."""
        vehicle = self.fleet[0]
        return not (
            max(len(self.fleet), len(self.measures)) > 1
            or list(self.period_weights.values()) != [1]
            or self.tiers[0].max_open
            or (vehicle.count, vehicle.home) != (None, None)
            or any(depot.handling_cost for depot in self.depots)
            or any(
                each.skip_cost is not None or each.depots or each.demand is None
                for each in self.customers
            )
            or self.has_time_rules
            or self.has_missing_arcs
        )

    def level_of(self, member: Depot | Vehicle) -> int:
        if member.echelon is None:
            return 0
        return [echelon.id for echelon in self.tiers].index(member.echelon)

    def amounts(self, load: Load | None, absent: float = 0) -> tuple[float, ...]:
        """One for each measure. `absent` stands for those that are not given."""
        if isinstance(load, dict):
            return tuple(load.get(measure, absent) for measure in self.measures)
        return (absent if load is None else load, *[absent] * (len(self.measures) - 1))

    def orders(self, period: str | None) -> dict[int, tuple[float, ...]]:
        """The demand of each customer that wants a visit in the period, by its position."""
        orders = {}
        for index, customer in enumerate(self.customers):
            if customer.demand_by_period is None:
                orders[index] = self.amounts(customer.demand)
            elif any(demand := self.amounts(customer.demand_by_period.get(period or ""))):
                orders[index] = demand
        return orders

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        from .consistency import require_consistent  # which needs these records

        require_consistent(self)
        return self

    @classmethod
    def from_arrays(
        cls,
        *,
        depots: ArrayLike,
        customers: ArrayLike,
        demand: ArrayLike,
        vehicle_capacity: float | None,
        depot_capacity: ArrayLike | None = None,
        opening_cost: ArrayLike = 0,
        vehicle_cost: float = 0,
        distance_cost: float = 1,
        rounding: Rounding = "none",
    ) -> Self:
        """`depots` and `customers` are rows of (x, y), and are named D1, D2 … and C1, C2 …

        A single number stands for every depot or customer.
        """
        sites = {"capacity": depot_capacity, "opening_cost": opening_cost}
        return cls.from_dict(
            {
                "depots": _located("depot", depots, sites),
                "customers": _located("customer", customers, {"demand": demand}),
                "vehicle": {
                    "capacity": vehicle_capacity,
                    "fixed_cost": vehicle_cost,
                    "distance_cost": distance_cost,
                },
                "rounding": rounding,
            }
        )


def numbered(kind: str, count: int, columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Records from columns, with ids that count from 1 after the kind's initial."""
    records: list[dict[str, Any]] = [{"id": f"{kind[0].upper()}{i + 1}"} for i in range(count)]
    for key, column in columns.items():
        values = np.asarray(column, object)
        if values.shape[:1] not in ((), (count,)):
            raise InputError(f"{key} must have one value for each of the {count} {kind}s")
        for record, value in zip(
            records, values.tolist() if values.ndim else [column] * count, strict=True
        ):
            record[key] = value
    return records


def _located(kind: str, points: ArrayLike, columns: dict[str, Any]) -> list[dict[str, Any]]:
    rows = np.asarray(points, object)
    if rows.shape[1:] != (2,):
        raise InputError(f"{kind}s must be rows of (x, y)")
    return numbered(kind, len(rows), {"x": rows[:, 0], "y": rows[:, 1], **columns})
