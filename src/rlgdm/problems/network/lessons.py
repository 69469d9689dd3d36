"""Solved choices of sites and solved routes, for Algorithm 1: alone, or as parts of a network."""

import numpy as np

from rlgdm.arrays import Flags
from rlgdm.engine.curriculum import Lesson
from rlgdm.engine.state import Seat
from rlgdm.problems.lessons import solved, unlearned

from .annealer import Annealer
from .data import Depot, Network
from .generate import Shape, between, generate
from .graphs import RoutingGraphs
from .instance import Instance
from .sites import SiteSearch

SOLVING_STEPS = 8


def shape_between(generator: np.random.Generator, fewest: int, most: int) -> Shape:
    return Shape.random(round(between(generator, fewest, most)), generator)


def single_depot(network: Network) -> Network:
    first = network.depots[0]
    return network.model_copy(update={"depots": [Depot(id=first.id, x=first.x, y=first.y)]})


def sites_lesson(
    search: SiteSearch, best: Flags, generator: np.random.Generator, steps: int
) -> Lesson:
    """Noise flips sites, and ends with all of them open."""
    plans = [best]
    for noise in np.arange(1, steps + 1) / steps:
        flipped = generator.random(len(best)) < np.where(best, noise * (1 - noise), noise**2)
        plans.append(search.completed(best ^ flipped))
    [graphs] = search.graphs
    flows = search.amounts(best)[graphs.edge_site, graphs.edge_customer]
    return Lesson([graphs.graph(plan) for plan in plans], best, flows > 0)


def _routes_lesson(instance: Instance, annealer: Annealer, steps: int) -> Lesson:
    """Noise is the search's own: the solved plan is annealed at rising temperatures."""
    routing = RoutingGraphs(instance, 0)
    graphs = [routing.graph(annealer)]
    for temperature in np.geomspace(0.3, 10, steps):
        annealer.anneal(temperature, temperature, 3 * instance.sweep_work)
        graphs.append(routing.graph(annealer))
    # The first features mark the customers next to the depot, and the edges driven.
    return Lesson(graphs, graphs[0].nodes[:, 0] > 0, graphs[0].edges[..., 0] > 0)


def routing_lesson(
    generator: np.random.Generator, steps: int, customers: tuple[int, int] = (40, 120)
) -> Lesson:
    instance = Instance(single_depot(generate(shape_between(generator, *customers), generator)))
    annealer = Annealer(instance, generator)
    annealer.begin(instance.cheap)
    annealer.anneal(1.5, 0.05, 400 * instance.sweep_work)
    annealer.load(annealer.best().links)
    return _routes_lesson(instance, annealer, steps)


def _solved_network(generator: np.random.Generator) -> tuple[Instance, Annealer]:
    network = generate(shape_between(generator, 40, 100), generator)
    instance = Instance(network, solved(network, SOLVING_STEPS, generator))
    annealer = Annealer(instance, generator)
    links = annealer.repair(instance.start).links
    annealer.begin(instance.used_by(links), links)
    return instance, annealer


def network_location_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    instance, annealer = _solved_network(generator)
    seat = Seat(0, 1, generator, unlearned(generator))
    search = SiteSearch(instance.estimate, np.zeros_like(instance.cheap), seat)
    return sites_lesson(search, search.completed(annealer.used), generator, steps)


def network_routing_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    return _routes_lesson(*_solved_network(generator), steps)
