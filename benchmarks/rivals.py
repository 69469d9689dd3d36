"""The peers, from the `peers` extra. Each has two cores for so many seconds, and gives plans.

Building a peer's model is not on its clock.
"""

import math
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyjobshop
import pyvrp
from ortools.sat.python import cp_model
from public import THREADS
from pyvrp.stop import MaxRuntime

import rlgdm
from rlgdm.executors import workers
from rlgdm.problems.network.legs import leg_tables
from rlgdm.problems.network.roads import Roads

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from exact_roster import RosterModel

SCALE = 1_000  # for costs that are not whole, as the peers' must be
LOCATING_SHARE = 0.2
NEAREST_SITES = 12  # that the location model offers a customer


def _legs(network, places):
    rate = [network.fleet[0].distance_cost]
    legs = leg_tables(Roads(network), np.asarray(places), rate, network.rounding)[0]
    scale = 1 if (legs == legs.round()).all() else SCALE
    return (scale * legs).round().astype(np.int64), scale


def _fleet(network, depot, demand):
    """Pairs of a count and a capacity, which together keep within the depot's capacity."""
    vehicle = network.fleet[0]
    holds = int(vehicle.capacity)
    if depot.capacity is None or depot.capacity >= demand:
        return [(vehicle.count or 2 * math.ceil(demand / holds) + 2, holds)]
    full, rest = divmod(int(depot.capacity), holds)
    return [pair for pair in ((full, holds), (1, rest)) if all(pair)]


def _routes(network, sites, served, seconds, seed):
    """PyVRP on some depots and customers. With windows, a leg must cost its minutes."""
    depots, customers = (
        [network.depots[at] for at in sites],
        [network.customers[at] for at in served],
    )
    legs, scale = _legs(network, [*sites, *(len(network.depots) + np.array(served))])

    def window(place):
        ends = {"tw_early": place.earliest, "tw_late": place.latest}
        return {key: round(scale * value) for key, value in ends.items() if value}

    clients = [
        pyvrp.Client(
            at, [int(c.demand)], service_duration=round(scale * c.service_time), **window(c)
        )
        for at, c in enumerate(customers, len(depots))
    ]
    fixed, demand = round(scale * network.fleet[0].fixed_cost), sum(c.demand for c in customers)
    fleet = [
        pyvrp.VehicleType(count, [holds], at, at, fixed, **window(depot))
        for at, depot in enumerate(depots)
        for count, holds in _fleet(network, depot, demand)
    ]
    places = [pyvrp.Location(each.x, each.y) for each in (*depots, *customers)]
    homes = [pyvrp.Depot(at, **window(depot)) for at, depot in enumerate(depots)]
    data = pyvrp.ProblemData(places, clients, homes, fleet, [legs], [legs])
    best = pyvrp.solve(data, MaxRuntime(seconds), seed, collect_stats=False, display=False).best
    return [
        rlgdm.Route(
            depot=depots[route.start_depot()].id,
            stops=[customers[each.idx].id for each in route if each.is_client()],
        )
        for route in best.routes()
    ]


def _side_by_side(*tasks):
    with workers(THREADS) as pool:
        futures = [pool.executor.submit(each) for each in tasks]
        return [rlgdm.NetworkPlan(routes=each.result()) for each in futures]


def routing(network, seconds):
    """PyVRP uses one core, so two seeds run at once."""
    run = partial(_routes, network, [0], range(len(network.customers)), seconds)
    return _side_by_side(partial(run, 1), partial(run, 2))


def _located(network, seconds):
    """Each customer's depot, by a MIP in which it pays its share of a full vehicle's round trip."""
    sites, demand = len(network.depots), np.array([int(c.demand) for c in network.customers])
    vehicle, customers = network.fleet[0], sites + np.arange(len(demand))
    trips = 2 * vehicle.distance_cost * Roads(network).distances(customers, np.arange(sites))
    prices, model = trips * demand[:, None] / vehicle.capacity, cp_model.CpModel()
    opened = [model.new_bool_var("") for _ in range(sites)]
    takes = [{at: model.new_bool_var("") for at in row[:NEAREST_SITES]} for row in trips.argsort(1)]
    cost = [depot.opening_cost * on for depot, on in zip(network.depots, opened, strict=True)]
    loads = [[] for _ in opened]
    for row, choices in enumerate(takes):
        model.add_exactly_one(choices.values())
        for at, on in choices.items():
            model.add_implication(on, opened[at])
            loads[at].append(demand[row] * on)
            cost.append(prices[row, at] * on)
    holds = [int(depot.capacity or demand.sum()) for depot in network.depots]
    for load, most, on in zip(loads, holds, opened, strict=True):
        model.add(sum(load) <= most * on)
    model.add(cp_model.LinearExpr.weighted_sum(opened, holds) >= demand.sum())
    model.minimize(sum(cost))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = THREADS, seconds
    solver.parameters.relative_gap_limit = 1e-3
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None, seconds
    homes = [next(at for at, on in choices.items() if solver.value(on)) for choices in takes]
    return np.array(homes), solver.wall_time


def _depot_by_depot(network, homes, seconds):
    routes, end = [], time.perf_counter() + seconds
    for site in np.unique(homes):
        served, share = np.flatnonzero(homes == site), np.mean(homes[homes >= site] == site)
        routes += _routes(network, [site], served, share * max(end - time.perf_counter(), 0), 1)
    return routes


def location_then_routing(network, seconds):
    """One core routes each depot's customers, and the other lets customers change depots."""
    homes, spent = _located(network, LOCATING_SHARE * seconds)
    if homes is None:
        return []
    whole = partial(_routes, network, np.unique(homes), range(len(homes)), seconds - spent, 1)
    return _side_by_side(whole, partial(_depot_by_depot, network, homes, seconds - spent))


def rostering(ward, seconds):
    roster = RosterModel(ward).solve(seconds, THREADS)[2]
    return [rlgdm.RosterPlan(roster=roster)] if roster else []


def scheduling(shop, seconds):
    """For a shop of chains with whole durations, and no other rule."""
    model, steps = pyjobshop.Model(), []
    machines = {each.id: model.add_machine(name=each.id) for each in shop.machines}
    for job in shop.jobs:
        order = model.add_job()
        tasks = [model.add_task(order) for _ in job.operations]
        for step, (task, operation) in enumerate(zip(tasks, job.operations, strict=True), 1):
            steps.append({"job": job.id, "step": step})
            for name, duration in operation.machines.items():
                model.add_mode(task, machines[name], round(duration))
        for earlier, later in pairwise(tasks):
            model.add_end_before_start(earlier, later)
    found = model.solve(time_limit=seconds, display=False, num_workers=THREADS).best.tasks
    rows = [
        step
        | {"machine": shop.machines[task.resources[0]].id, "start": task.start, "end": task.end}
        for step, task in zip(steps, found, strict=False)
    ]
    return [rlgdm.ShopPlan.from_dict({"operations": rows})] if rows else []


def costs(peer, problem, seconds):
    """Of each of its plans that our checker accepts."""
    verdicts = (rlgdm.check(problem, plan) for plan in peer(problem, seconds))
    return [each.cost for each in verdicts if each.feasible]
