from itertools import permutations

import numpy as np
import pytest

from rlgdm.problems.compiled import seeded
from rlgdm.problems.shop.flows import in_job_order, is_flow_like
from rlgdm.problems.shop.generate import Layout, plain
from rlgdm.problems.shop.instance import Instance
from rlgdm.problems.shop.rules import Rules
from rlgdm.problems.shop.timetable import Timetable


@pytest.mark.parametrize("layout", Layout)
@pytest.mark.parametrize("choices", [1, 3])
def test_only_a_flow_shop_with_no_choices_is_flow_like(layout, choices):
    instance = Instance(Rules(plain(20, 10, np.random.default_rng(0), layout, choices)))
    assert is_flow_like(instance) == (layout == Layout.FLOW and choices == 1)


@pytest.mark.parametrize("seed", range(6))
def test_annealing_finds_the_best_order_of_a_few_jobs(seed):
    generator = np.random.default_rng(seed)
    instance = Instance(Rules(plain(5, 4, generator, Layout.FLOW, setups=seed % 2 == 1)))
    timetable, first = Timetable(instance), instance.first
    orders = (np.arange(20).reshape(5, 4)[list(jobs)].ravel() for jobs in permutations(range(5)))
    best = min(timetable.shifted(order, first.mode).score for order in orders)
    rng = seeded(generator)
    tries = (in_job_order(timetable, instance.chains, first, 100_000, rng) for _ in range(10))
    assert min(each.score for each in tries) == best
