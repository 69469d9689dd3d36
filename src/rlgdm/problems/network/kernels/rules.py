"""What a stop costs and what it may break. Every move prices its changes here and nowhere else."""

import numpy as np

from rlgdm.problems.compiled import inlined

from .layout import Echelon, Routes


@inlined
def site_of(echelon: Echelon, routes: Routes, route: int) -> int:
    return int(routes.place[route]) - len(echelon.demand)


@inlined
def added_excess(load: float, demand: float, capacity: float) -> float:
    """How much of `demand` lies above `capacity`, on top of `load`."""
    return min(demand, max(load + demand - capacity, 0.0))


@inlined
def detour(echelon: Echelon, routes: Routes, customer: int, node: int) -> np.float32:
    """The travel that `customer` adds between `node` and the next."""
    there = echelon.arriving[customer, routes.place[node]]
    onward = echelon.leaving[customer, routes.place[routes.after[node]]]
    return there + onward - routes.arc[node]  # type: ignore[no-any-return]


@inlined
def site_charges(
    echelon: Echelon, routes: Routes, site: int, demand: float
) -> tuple[float, float, float]:
    """The cost, penalty and overload that one more stop brings on a site."""
    excess = added_excess(routes.site_load[site], demand, echelon.site_capacity[site])
    opening = echelon.opening_cost[site] * (routes.site_stops[site] == 0)
    return opening, routes.price[site] * excess + routes.toll[site] * demand, excess


@inlined
def route_charges(
    echelon: Echelon, routes: Routes, route: int, demand: float
) -> tuple[float, float, float]:
    """The cost, penalty and overload that one more stop brings on a route and its site."""
    cost, penalty, site_excess = site_charges(
        echelon, routes, site_of(echelon, routes, route), demand
    )
    excess = added_excess(routes.load[route], demand, echelon.vehicle_capacity)
    cost += echelon.vehicle_cost * (routes.size[route] == 0)
    return cost, penalty + routes.price[len(routes.price) - 1] * excess, site_excess + excess
