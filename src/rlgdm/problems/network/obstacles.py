"""Quick proofs that a network has no plan."""

import math
from collections.abc import Iterator
from operator import gt

from rlgdm.problems.family import exceeds

from .check import during, unit_names
from .data import Depot, Network, Vehicle
from .reach import unreachable


def _members(network: Network, level: int) -> tuple[list[Depot], list[Vehicle]]:
    """Those that can be used."""
    depots = [each for each in network.depots if each.must_be != "closed"]
    homes = {None, *(depot.id for depot in depots)}
    vehicles = [each for each in network.fleet if each.count != 0 and each.home in homes]
    return (
        [each for each in depots if network.level_of(each) == level],
        [each for each in vehicles if network.level_of(each) == level],
    )


def _misfits(
    network: Network, demand: tuple[float, ...], sizes: list[tuple[float, ...]], holder: str
) -> Iterator[tuple[str, str]]:
    """What is needed and why it does not fit, where no one of the `sizes` holds it."""
    if sizes and all(any(map(exceeds, demand, size, strict=True)) for size in sizes):
        units, largest = unit_names(network), list(map(max, zip(*sizes, strict=True)))
        needs = [f"{amount:.12g}{unit}" for amount, unit in zip(demand, units, strict=True)]
        for need, amount, most in zip(needs, demand, largest, strict=True):
            if exceeds(amount, most):
                yield need, f"no {holder} holds more than {most:.12g}"
        if not any(map(exceeds, demand, largest, strict=True)):
            yield " and ".join(needs), f"no {holder} holds all that at once"


def _too_large(network: Network, period: str | None) -> Iterator[str]:
    vehicles, depots = (
        {each.id: network.amounts(each.capacity, math.inf) for each in holders}
        for holders in _members(network, 0)[::-1]
    )
    usual = [sorted(each.values(), reverse=True) for each in (vehicles, depots)]
    for index, demand in network.orders(period).items():
        customer, when = network.customers[index], during(period)
        for holder, named, every, sizes in (
            ("vehicle", customer.vehicles, vehicles, usual[0]),
            ("depot", customer.depots, depots, usual[1]),
        ):
            if named:
                holder, sizes = f"{holder} that it admits", [every[n] for n in named if n in every]
            if customer.skip_cost is None and sizes and any(map(gt, demand, sizes[0], strict=True)):
                for need, why in _misfits(network, demand, sizes, holder):
                    need += when * (customer.demand is None)
                    yield f"customer {customer.id} needs {need}, but {why}"


def _shortfalls(network: Network, period: str | None) -> Iterator[str]:
    orders, units = network.orders(period), unit_names(network)
    due = [orders[index] for index in orders if network.customers[index].skip_cost is None]
    for level, echelon in enumerate(network.tiers):
        depots, vehicles = _members(network, level)
        for measure, amounts in enumerate(zip(*due, strict=True)):
            sizes = [network.amounts(each.capacity, math.inf)[measure] for each in depots]
            sizes = sorted(sizes, reverse=True)[: echelon.max_open]
            largest = f"{len(sizes)} largest " * (len(sizes) < len(depots))
            holds = {f"{largest}{echelon.id}": math.fsum(sizes)}
            if all(each.count is not None for each in vehicles):
                loads = [(v, network.amounts(v.capacity, math.inf)[measure]) for v in vehicles]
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
