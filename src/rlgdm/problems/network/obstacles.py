"""Quick proofs that a network has no plan."""

import math
from collections.abc import Iterator, Sequence

from rlgdm.problems.family import exceeds

from .check import during, unit_names
from .data import Depot, Network, Vehicle
from .reach import unreachable


def _capacities(network: Network, holders: Sequence[Depot | Vehicle]) -> list[tuple[float, ...]]:
    """By measure, then by holder."""
    return list(zip(*(network.amounts(each.capacity, math.inf) for each in holders), strict=True))


def _members(network: Network, level: int) -> tuple[list[Depot], list[Vehicle]]:
    depots = [each for each in network.depots if each.must_be != "closed"]
    return (
        [each for each in depots if network.level_of(each) == level],
        [each for each in network.fleet if network.level_of(each) == level],
    )


def _too_large(network: Network, period: str | None) -> Iterator[str]:
    depots, vehicles = _members(network, 0)
    usual = [list(map(max, _capacities(network, each))) for each in (vehicles, depots)]
    units = unit_names(network)
    for index, demand in network.orders(period).items():
        customer, limits = network.customers[index], usual
        if customer.skip_cost is not None:
            continue
        if customer.vehicles or customer.depots:
            admitted = (
                [
                    each
                    for each in vehicles
                    if not customer.vehicles or each.id in customer.vehicles
                ],
                [each for each in depots if each.id in (customer.depots or [each.id])] or depots,
            )
            limits = [list(map(max, _capacities(network, each))) for each in admitted]
        when = during(period) * (customer.demand is None)
        for holder, largest in zip(("vehicle", "depot"), limits, strict=True):
            for amount, most, unit in zip(demand, largest, units, strict=True):
                if exceeds(amount, most):
                    yield (
                        f"customer {customer.id} needs {amount:.12g}{unit}{when}, but no {holder}"
                        f"{' that it admits' * (limits is not usual)} holds more than {most:.12g}"
                    )


def _shortfalls(network: Network, period: str | None) -> Iterator[str]:
    orders, units = network.orders(period), unit_names(network)
    due = [orders[index] for index in orders if network.customers[index].skip_cost is None]
    for level, echelon in enumerate(network.tiers):
        depots, vehicles = _members(network, level)
        for measure, amounts in enumerate(zip(*due, strict=True)):
            sizes = sorted(_capacities(network, depots)[measure], reverse=True)[: echelon.max_open]
            largest = f"{len(sizes)} largest " * (len(sizes) < len(depots))
            holds = {f"{largest}{echelon.id}": math.fsum(sizes)}
            if all(each.count is not None for each in vehicles):
                loads = zip(vehicles, _capacities(network, vehicles)[measure], strict=True)
                fleet = "vehicles" + f" of the {echelon.id}" * (len(network.tiers) > 1)
                holds[fleet] = math.fsum(each.count * size for each, size in loads if each.count)
            for holder, capacity in holds.items():
                if exceeds(demand := math.fsum(amounts), capacity):
                    yield (
                        f"demand is {demand:.12g}{units[measure]} in all{during(period)}, "
                        f"but the {holder} together hold {capacity:.12g}"
                    )


def unservable(network: Network) -> list[str]:
    """A reason for each customer that no plan could serve."""
    large = (each for period in network.period_weights for each in _too_large(network, period))
    return [*dict.fromkeys(large), *unreachable(network)]


def obstacles(network: Network) -> list[str]:
    reasons = unservable(network)
    reasons += [each for period in network.period_weights for each in _shortfalls(network, period)]
    for level, echelon in enumerate(network.tiers):
        forced = sum(depot.must_be == "open" for depot in _members(network, level)[0])
        if forced > (echelon.max_open or forced):
            reasons.append(
                f"{forced} {echelon.id} must be open, but at most {echelon.max_open} may"
            )
    return reasons
