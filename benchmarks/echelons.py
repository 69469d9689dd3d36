"""Generated networks of two and three echelons: solved whole, and one echelon after another.

They have the shapes of the paper's Tables 5 and 6, whose own instances are not public, so no cost
here can be compared with the paper's.
"""

import argparse
import sys

import numpy as np
from public import THREADS

import rlgdm
from rlgdm.measuring import paired
from rlgdm.problems.network.generate import layered

SITES = {2: (10, 8), 3: (10, 8, 5)}
SIZES = [100] * 6 + [200] * 6  # seeds 1 to 12; the search was tuned on seeds from 101
UPPER_SHARE = 0.05  # of the time, for each echelon but the lowest: they have few stops


def networks(depth, first_seed=1):
    seeds = enumerate(SIZES, first_seed)
    return [layered(size, SITES[depth], np.random.default_rng(seed)) for seed, size in seeds]


def in_sequence(network, seconds, **options):
    """The cost when each echelon's open depots become the next one's customers."""
    customers, routes, tiers = network.customers, [], network.tiers
    for level, echelon in enumerate(tiers):
        depots = {each.id: each for each in network.depots if each.echelon == echelon.id}
        [vehicle] = (each for each in network.fleet if each.echelon == echelon.id)
        part = rlgdm.Network(
            depots=list(depots.values()), customers=customers, vehicle=vehicle, echelons=[echelon]
        )
        share = UPPER_SHARE if level else 1 - UPPER_SHARE * (len(tiers) - 1)
        result = rlgdm.solve(part, share * seconds, **options)
        routes += result.plan.routes
        customers = [
            rlgdm.Customer(id=d.depot, x=depots[d.depot].x, y=depots[d.depot].y, demand=d.load)
            for d in result.report.depots
        ]
    return rlgdm.check(network, rlgdm.NetworkPlan(routes=routes))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--echelons", type=int, choices=SITES, default=3)
    arguments.add_argument("--time", type=float, default=10)
    options = arguments.parse_args()
    gains = []
    for seed, network in enumerate(networks(options.echelons), start=1):
        whole = rlgdm.solve(network, options.time, threads=THREADS, seed=1)
        parts = in_sequence(network, options.time, threads=THREADS, seed=1)
        if not (whole.feasible and parts.feasible):
            sys.exit(f"seed {seed}: no feasible plan")
        gains.append([100 * (1 - whole.cost / parts.cost)])
        costs = f"{whole.cost:10.2f} {parts.cost:10.2f} {gains[-1][0]:z6.2f}%"
        print(f"  {seed:2} {len(network.customers)} {costs}", flush=True)
    print(f"gain in %: {paired(gains)}; least {np.min(gains):z.2f}, most {np.max(gains):.2f}")
