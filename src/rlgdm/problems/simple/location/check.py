"""A location plan's cost and broken rules, in plain Python. Shares nothing with the kernels."""

import math
from collections import defaultdict

from rlgdm.engine.result import Verdict
from rlgdm.errors import require_known
from rlgdm.problems.family import TOLERANCE, exceeds

from .data import FacilityLocation, LocationPlan


def check(problem: FacilityLocation, plan: LocationPlan) -> Verdict:
    columns = {depot.id: column for column, depot in enumerate(problem.depots)}
    customers = {customer.id: customer for customer in problem.customers}
    require_known("depot", (each.depot for each in plan.assignments), columns)
    require_known("customer", (each.customer for each in plan.assignments), customers)
    served: dict[str, float] = defaultdict(float)
    loads: dict[str, float] = defaultdict(float)
    service = []
    for each in plan.assignments:
        served[each.customer] += each.share
        loads[each.depot] += each.share * customers[each.customer].demand
        service.append(each.share * customers[each.customer].costs[columns[each.depot]])
    violations = [
        f"customer {name} gets {served[name] * 100:.10g}% of its demand"
        for name in customers
        if abs(served[name] - 1) > TOLERANCE
    ]
    violations += [
        f"depot {site.id} serves {loads[site.id]:.12g}, above its capacity of {site.capacity:.12g}"
        for site in problem.depots
        if exceeds(loads[site.id], site.capacity)
    ]
    opening = math.fsum(problem.depots[columns[name]].opening_cost for name in plan.open_depots)
    costs = {"depots": opening, "service": math.fsum(service)}
    return Verdict(costs, violations)


def obstacles(problem: FacilityLocation) -> list[str]:
    demand = math.fsum(customer.demand for customer in problem.customers)
    sizes = [math.inf if site.capacity is None else site.capacity for site in problem.depots]
    if exceeds(demand, capacity := math.fsum(sizes)):
        return [f"demand is {demand:.12g} in all, but the depots together hold {capacity:.12g}"]
    return []
