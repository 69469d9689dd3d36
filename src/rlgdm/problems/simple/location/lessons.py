"""Solved choices of sites, for Algorithm 1."""

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.curriculum import Lesson
from rlgdm.engine.state import Seat
from rlgdm.problems.lessons import unlearned
from rlgdm.problems.network.estimate import simple_estimate
from rlgdm.problems.network.lessons import shape_between, sites_lesson
from rlgdm.problems.network.sites import SiteSearch

from .generate import generate
from .state import market_of


def location_lesson(
    generator: np.random.Generator, steps: int, customers: tuple[int, int] = (40, 100)
) -> Lesson:
    market = market_of(generate(shape_between(generator, *customers), generator))
    seat = Seat(0, 1, generator, unlearned(generator))
    search = SiteSearch(simple_estimate(market), np.zeros(len(market.capacity), np.bool_), seat)
    for _ in range(2):
        search.chain(search.drawn(), Burst.untimed(), search.chain_work)
    return sites_lesson(search, search.shortlist()[0][0], generator, steps)
