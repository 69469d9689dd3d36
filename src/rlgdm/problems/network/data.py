"""A location-routing problem and its plan, in the user's own ids and units."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from rlgdm.errors import InputError
from rlgdm.problems.family import Problem
from rlgdm.records import Amount, Id, Number, Record, require_unique

# Travel costs are held in a dense matrix, of 500 MB at these limits.
MOST_CUSTOMERS = 10_000
MOST_DEPOTS = 1_000

Rounding = Literal["none", "up", "nearest"]


class Site(Record):
    id: Id
    capacity: Amount | None = None  # unlimited when absent
    opening_cost: Amount = 0


class Depot(Site):
    x: Number | None = None
    y: Number | None = None


class Customer(Record):
    id: Id
    demand: Amount
    x: Number | None = None
    y: Number | None = None


class Vehicle(Record):
    """A type of vehicle, of which any number may be used."""

    capacity: Amount | None = None
    fixed_cost: Amount = 0  # for each route
    distance_cost: Amount = 1  # for each unit of distance


class Network(Problem):
    kind: ClassVar[str] = "network"

    depots: Annotated[list[Depot], Field(min_length=1, max_length=MOST_DEPOTS)]
    customers: Annotated[list[Customer], Field(min_length=1, max_length=MOST_CUSTOMERS)]
    vehicle: Vehicle
    rounding: Rounding = "none"  # of each leg's cost
    # From each row to each column: the depots, then the customers. Straight lines when absent.
    distances: list[list[Amount]] | None = None

    @property
    def places(self) -> list[Depot | Customer]:
        return [*self.depots, *self.customers]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_unique("depots", (depot.id for depot in self.depots))
        require_unique("customers", (customer.id for customer in self.customers))
        places = self.places
        if self.distances is None:
            for place in places:
                if place.x is None or place.y is None:
                    raise ValueError(f"{place.id} needs x and y, as there are no distances")
        elif {len(self.distances), *map(len, self.distances)} != {len(places)}:
            raise ValueError(
                f"distances must have {len(places)} rows of {len(places)}: "
                "the depots, then the customers"
            )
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


class Route(Record, validate_by_name=True, serialize_by_alias=True):
    depot: Id = Field(alias="from")
    stops: list[Id]


class NetworkPlan(Record):
    routes: list[Route] = Field(default_factory=list)

    @property
    def open_depots(self) -> list[str]:
        return list(dict.fromkeys(route.depot for route in self.routes if route.stops))

    def describe(self) -> list[str]:
        """A summary, then a line for each route."""
        count = len(self.routes)
        summary = f"{count} route{'s' * (count != 1)} from {', '.join(self.open_depots)}"
        return [summary, *(f"{route.depot}: {' '.join(route.stops)}" for route in self.routes)]
