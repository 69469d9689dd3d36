"""The generated problems that a model learns from, under each regime."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from numpy.random import Generator

from rlgdm.engine.curriculum import Course, Episode, Regime, Teacher
from rlgdm.model.graph import LevelType

from .family import Problem
from .loading import starter
from .network import lessons as networks
from .network.generate import between, generate
from .roster import generate as wards
from .roster.lessons import ward_assignment_lesson, ward_colouring_lesson
from .shop import generate as shops
from .shop.lessons import shop_tour_lesson
from .simple.assignment import generate as assignments
from .simple.assignment.lessons import assignment_lesson
from .simple.colouring import generate as colourings
from .simple.colouring.lessons import colouring_lesson
from .simple.location import generate as locations
from .simple.location.lessons import location_lesson
from .simple.tour import generate as tours
from .simple.tour.lessons import tour_lesson

ELEMENTARY = 0.13  # the share of episodes that use the paper's edits

Drawn = tuple[Problem, float]  # with the seconds to search it


class Syllabus(NamedTuple):
    """What one family's course may draw on."""

    stage: str
    teachers: dict[str, tuple[Teacher, Teacher]]  # from simple problems, and from the family's
    simple: Callable[[Generator], Drawn]
    multilevel: Callable[[Generator], Drawn]
    simple_share: float  # of the episodes, under the regime `composed`
    edits: int  # in an episode of them


def _network(generator: Generator) -> Drawn:
    shape = networks.shape_between(generator, 30, 300)
    return generate(shape, generator), between(generator, 0.15, 1.6)


def _location_or_routing(generator: Generator) -> Drawn:
    shape, seconds = networks.shape_between(generator, 30, 300), between(generator, 0.15, 1.6)
    if generator.random() < 0.4:
        return locations.generate(shape, generator), seconds
    return networks.single_depot(generate(shape, generator)), seconds


def _ward(generator: Generator) -> Drawn:
    shape = wards.Shape.random(round(between(generator, 8, 80)), generator)
    return wards.generate(shape, generator), between(generator, 0.2, 1.6)


def _colouring_or_assignment(generator: Generator) -> Drawn:
    kind = colourings if generator.random() < 0.75 else assignments
    problem: Problem = kind.generate(round(between(generator, 30, 200)), generator)
    return problem, between(generator, 0.05, 0.3)


def _shop(generator: Generator) -> Drawn:
    seconds = between(generator, 0.2, 1.6)
    if generator.random() < 0.3:
        return shops.factory(round(between(generator, 10, 120)), generator), seconds
    jobs, machines = round(between(generator, 8, 40)), round(between(generator, 5, 20))
    layout = shops.Layout(str(generator.choice(list(shops.Layout), p=[0.55, 0.15, 0.15, 0.15])))
    choices, setups = int(generator.choice([1, 1, 2, 5])), generator.random() < 0.15
    return shops.plain(jobs, machines, generator, layout, choices, setups), seconds


def _tour(generator: Generator) -> Drawn:
    problem = tours.generate(round(between(generator, 50, 600)), generator)
    return problem, between(generator, 0.05, 0.4)


SYLLABUSES = {
    "network": Syllabus(
        "controller",
        {
            LevelType.LOCATION: (location_lesson, networks.network_location_lesson),
            LevelType.ROUTING: (networks.routing_lesson, networks.network_routing_lesson),
        },
        _location_or_routing,
        _network,
        simple_share=0.12,
        edits=120,
    ),
    "roster": Syllabus(
        "roster controller",
        {
            LevelType.COLOURING: (colouring_lesson, ward_colouring_lesson),
            LevelType.ASSIGNMENT: (assignment_lesson, ward_assignment_lesson),
        },
        _colouring_or_assignment,
        _ward,
        simple_share=0.3,
        edits=60,
    ),
    "shop": Syllabus(
        "shop controller",
        {LevelType.TOUR: (tour_lesson, shop_tour_lesson)},
        _tour,
        _shop,
        simple_share=0.15,
        edits=60,
    ),
}


def _episode(syllabus: Syllabus, regime: Regime, elementary: bool, generator: Generator) -> Episode:
    share = {Regime.SIMPLE: 1.0, Regime.DIRECT: 0.0}.get(regime, syllabus.simple_share)
    draw = syllabus.simple if generator.random() < share else syllabus.multilevel
    elementary |= generator.random() < ELEMENTARY
    problem, seconds = draw(generator)
    start = partial(starter, problem, elementary)
    return Episode(start, steps=syllabus.edits) if elementary else Episode(start, seconds=seconds)


def curriculum(regime: Regime = Regime.COMPOSED, elementary: bool = False) -> list[Course]:
    """A course for each family. If `elementary`, every episode uses the paper's edits."""
    return [
        Course(
            syllabus.stage,
            {level: both[regime == Regime.DIRECT] for level, both in syllabus.teachers.items()},
            partial(_episode, syllabus, regime, elementary),
        )
        for syllabus in SYLLABUSES.values()
    ]
