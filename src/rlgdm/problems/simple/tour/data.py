"""A travelling salesman problem and its plan, in the user's own ids and units."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from rlgdm.errors import InputError
from rlgdm.problems.family import Problem
from rlgdm.problems.network.data import Rounding
from rlgdm.records import Amount, Id, Number, Record, require_unique

# The search holds every leg's length. Working them out is on the clock, and cannot be cut short.
MOST_CITIES, MOST_IN_A_MATRIX = 5_000, 2_000

Metric = Literal["euclidean", "manhattan", "maximum", "tsplib-att", "tsplib-geo"]
# TSPLIB's own constants, on which its published lengths depend.
GEO_PI, GEO_RADIUS = 3.141592, 6378.388


class City(Record):
    id: Id
    x: Number | None = None
    y: Number | None = None
    z: Number = 0.0


Row = Annotated[list[Amount], Field(max_length=MOST_IN_A_MATRIX)]


def _table(name: str, values: ArrayLike, most: int) -> list[list[Any]]:
    table = values if isinstance(values, np.ndarray) else np.asarray(values, object)
    if table.ndim != 2:
        raise InputError(f"{name} must have a row for each city, all of one length")
    if len(table) > most:
        raise InputError(f"{name} may have at most {most:,} cities")
    return list(table.tolist())


class TravellingSalesman(Problem):
    kind: ClassVar[str] = "tour"

    cities: Annotated[list[City], Field(min_length=1, max_length=MOST_CITIES)]
    metric: Metric = "euclidean"
    rounding: Rounding = "none"  # of each leg
    # From the row's city to the column's, in place of the metric. The diagonal is ignored.
    distances: Annotated[list[Row], Field(max_length=MOST_IN_A_MATRIX)] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = len(self.cities)
        require_unique("cities", (city.id for city in self.cities))
        if self.distances is None:
            for city in self.cities:
                if city.x is None or city.y is None:
                    raise ValueError(f"city {city.id} needs x and y, as there are no distances")
                if city.z and self.metric == "tsplib-geo":
                    raise ValueError(f"city {city.id} has a z, which tsplib-geo cannot use")
        elif {len(self.distances), *map(len, self.distances)} != {count}:
            raise ValueError(f"distances must have {count} rows of {count}, in the cities' order")
        elif self.metric != "euclidean":
            raise ValueError("give distances or a metric, not both")
        return self

    @classmethod
    def from_arrays(
        cls,
        *,
        points: ArrayLike | None = None,
        distances: ArrayLike | None = None,
        metric: Metric = "euclidean",
        rounding: Rounding = "none",
    ) -> Self:
        """Either array has a row for each city. The ids are 1, 2 …."""
        matrix = None if distances is None else _table("distances", distances, MOST_IN_A_MATRIX)
        if points is not None:
            rows = _table("points", points, MOST_CITIES)
            if rows and len(rows[0]) not in (2, 3):
                raise InputError("points must have 2 or 3 numbers for each city")
        elif matrix is not None:
            rows = [[] for _ in matrix]
        else:
            raise InputError("give points or distances")
        cities = [
            {"id": city, **dict(zip("xyz", row, strict=False))} for city, row in enumerate(rows, 1)
        ]
        return cls.from_dict(
            {"cities": cities, "metric": metric, "rounding": rounding, "distances": matrix}
        )


class TourPlan(Record):
    tour: list[Id] = Field(default_factory=list)  # each city once; the last leads to the first

    def describe(self) -> list[str]:
        """A summary, then the tour."""
        count = len(self.tour)
        return [f"{count} {'city' if count == 1 else 'cities'}", " ".join(self.tour)]
