"""The generated problems that the shipped model learns from."""

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.curriculum import Course, Episode, Lesson
from rlgdm.engine.state import Seat
from rlgdm.model.graph import LevelType
from rlgdm.model.model import Model
from rlgdm.model.weights import Sizes

from . import FAMILIES
from .family import Problem
from .network.annealer import Annealer
from .network.data import Depot, Network
from .network.estimate import simple_estimate
from .network.generate import Shape, between, generate
from .network.graphs import RoutingGraphs
from .network.instance import Instance
from .network.sites import SiteSearch
from .roster import generate as wards
from .shop import generate as shops
from .simple.assignment import generate as assignments
from .simple.assignment.lessons import assignment_lesson
from .simple.colouring import generate as colourings
from .simple.colouring.lessons import colouring_lesson
from .simple.location import generate as locations
from .simple.location.state import market_of
from .simple.tour import generate as tours
from .simple.tour.lessons import tour_lesson


def _shape(generator: np.random.Generator, fewest: int, most: int) -> Shape:
    return Shape.random(round(between(generator, fewest, most)), generator)


def _single_depot(network: Network) -> Network:
    first = network.depots[0]
    return network.model_copy(update={"depots": [Depot(id=first.id, x=first.x, y=first.y)]})


def location_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise flips sites, and ends with all of them open."""
    market = market_of(locations.generate(_shape(generator, 40, 100), generator))
    # Only these levels, so that a new level type does not change what is drawn afterwards.
    model = Model.untrained(Sizes(), generator, [LevelType.LOCATION, LevelType.ROUTING])
    seat = Seat(0, 1, generator, model)
    search = SiteSearch(simple_estimate(market), np.zeros(len(market.capacity), np.bool_), seat)
    for _ in range(2):
        search.chain(search.drawn(), Burst.untimed(), search.chain_work)
    solved, _ = search.shortlist()[0]
    plans = [solved]
    for noise in np.arange(1, steps + 1) / steps:
        flipped = generator.random(len(solved)) < np.where(solved, noise * (1 - noise), noise**2)
        plans.append(search.completed(solved ^ flipped))
    [graphs] = search.graphs
    flows = search.amounts(solved)[graphs.edge_site, graphs.edge_customer]
    return Lesson([graphs.graph(plan) for plan in plans], solved, flows > 0)


def routing_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise is the search's own: the solved plan is annealed at rising temperatures."""
    instance = Instance(_single_depot(generate(_shape(generator, 40, 120), generator)))
    sweep, annealer = instance.sweep_work, Annealer(instance, generator)
    annealer.begin(instance.cheap)
    annealer.anneal(1.5, 0.05, 400 * sweep)
    annealer.load(annealer.best().links)
    routing = RoutingGraphs(instance, 0)
    graphs = [routing.graph(annealer)]
    for temperature in np.geomspace(0.3, 10, steps):
        annealer.anneal(temperature, temperature, 3 * sweep)
        graphs.append(routing.graph(annealer))
    # The first features mark the customers next to the depot, and the edges driven.
    return Lesson(graphs, graphs[0].nodes[:, 0] > 0, graphs[0].edges[..., 0] > 0)


def episode(generator: np.random.Generator) -> Episode:
    """Mostly networks, with some of each simple problem, and some elementary edits."""
    shape, draw = _shape(generator, 30, 300), generator.random()
    problem: Problem = generate(shape, generator)
    if draw < 0.05:
        problem = locations.generate(shape, generator)
    elif draw < 0.12:
        problem = _single_depot(generate(shape, generator))
    elementary = generator.random() < 0.12
    start = FAMILIES[problem.kind].prepare(problem, None, elementary)
    if elementary:
        return Episode(start, steps=120)
    return Episode(start, seconds=between(generator, 0.15, 1.6))


def roster_episode(generator: np.random.Generator) -> Episode:
    """Mostly wards, with some of each simple problem, and some elementary edits."""
    draw, elementary = generator.random(), generator.random() < 0.15
    problem: Problem
    if draw < 0.3:
        simple = colourings if draw < 0.22 else assignments
        problem = simple.generate(round(between(generator, 30, 200)), generator)
        seconds = between(generator, 0.05, 0.3)
    else:
        shape = wards.Shape.random(round(between(generator, 8, 80)), generator)
        problem, seconds = wards.generate(shape, generator), between(generator, 0.2, 1.6)
    start = FAMILIES[problem.kind].prepare(problem, None, elementary)
    return Episode(start, steps=60) if elementary else Episode(start, seconds=seconds)


def _plain_shop(generator: np.random.Generator) -> Problem:
    jobs, machines = round(between(generator, 8, 40)), round(between(generator, 5, 20))
    layout = shops.Layout(generator.choice(list(shops.Layout), p=[0.55, 0.15, 0.15, 0.15]))
    choices, setups = int(generator.choice([1, 1, 2, 5])), generator.random() < 0.15
    return shops.plain(jobs, machines, generator, layout, choices, setups)


def shop_episode(generator: np.random.Generator) -> Episode:
    """Plain shops and factories, with some tours, and some elementary edits."""
    draw, elementary = generator.random(), generator.random() < 0.12
    problem: Problem
    if draw < 0.15:
        problem = tours.generate(round(between(generator, 50, 600)), generator)
    elif draw < 0.4:
        problem = shops.factory(round(between(generator, 10, 120)), generator)
    else:
        problem = _plain_shop(generator)
    start = FAMILIES[problem.kind].prepare(problem, None, elementary)
    seconds = between(generator, 0.2, 1.6) / (4 if draw < 0.15 else 1)
    return Episode(start, steps=60) if elementary else Episode(start, seconds=seconds)


CURRICULUM = [
    Course(
        "controller",
        {LevelType.LOCATION: location_lesson, LevelType.ROUTING: routing_lesson},
        episode,
    ),
    Course(
        "roster controller",
        {LevelType.COLOURING: colouring_lesson, LevelType.ASSIGNMENT: assignment_lesson},
        roster_episode,
    ),
    Course("shop controller", {LevelType.TOUR: tour_lesson}, shop_episode),
]
