"""A facility-location problem and its plan, in the user's own ids and units."""

from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from rlgdm.errors import InputError
from rlgdm.problems.family import Problem
from rlgdm.problems.network.data import MOST_CUSTOMERS, MOST_DEPOTS, numbered
from rlgdm.records import Amount, Id, Record, require_unique


class Site(Record):
    id: Id
    capacity: Amount | None = None  # unlimited when absent
    opening_cost: Amount = 0


class Buyer(Record):
    id: Id
    demand: Amount
    costs: list[Amount]  # of serving the whole demand from each depot, in the depots' order


class FacilityLocation(Problem):
    kind: ClassVar[str] = "facility-location"

    depots: Annotated[list[Site], Field(min_length=1, max_length=MOST_DEPOTS)]
    customers: Annotated[list[Buyer], Field(min_length=1, max_length=MOST_CUSTOMERS)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_unique("depots", (depot.id for depot in self.depots))
        require_unique("customers", (customer.id for customer in self.customers))
        for customer in self.customers:
            if len(customer.costs) != len(self.depots):
                raise ValueError(f"{customer.id} needs {len(self.depots)} costs, one a depot")
        return self

    @classmethod
    def from_arrays(
        cls,
        *,
        costs: ArrayLike,
        demand: ArrayLike,
        opening_cost: ArrayLike,
        depot_capacity: ArrayLike | None = None,
    ) -> Self:
        """`costs` has a row for each customer (C1, C2 …) and a column for each depot (D1, D2 …)."""
        table = np.asarray(costs, object)
        if table.ndim != 2:
            raise InputError("costs must have a row for each customer and a column for each depot")
        sites = {"capacity": depot_capacity, "opening_cost": opening_cost}
        return cls.from_dict(
            {
                "depots": numbered("depot", table.shape[1], sites),
                "customers": numbered("customer", len(table), {"demand": demand, "costs": table}),
            }
        )


class Assignment(Record):
    customer: Id
    depot: Id
    share: Annotated[float, Field(ge=0, le=1)] = 1  # of the customer's demand


class LocationPlan(Record):
    assignments: list[Assignment] = Field(default_factory=list)

    @property
    def open_depots(self) -> list[str]:
        return list(dict.fromkeys(each.depot for each in self.assignments if each.share))

    def describe(self) -> list[str]:
        """A summary, then a line for each depot."""
        served: dict[str, list[str]] = {depot: [] for depot in self.open_depots}
        for each in self.assignments:
            if each.share:
                served[each.depot].append(each.customer + f" ({each.share:.1%})" * (each.share < 1))
        lines = [f"{depot}: {' '.join(customers)}" for depot, customers in served.items()]
        return [f"open {', '.join(served)}", *lines]
