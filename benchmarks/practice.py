"""The generated problems on which learning is tuned. No reported comparison uses them."""

import numpy as np

from rlgdm.problems.network import generate as networks
from rlgdm.problems.roster import generate as wards
from rlgdm.problems.shop import generate as shops

FIRST_SEED = 1_000


def _network(generator):
    shape = networks.Shape.random(int(generator.integers(100, 301)), generator)
    return networks.generate(shape, generator)


def _ward(generator):
    staff, weeks, shifts = map(int, generator.integers([20, 4, 3], [51, 9, 7]))
    return wards.generate(
        wards.Shape(staff, 7 * weeks, shifts, generator.random() < 0.4), generator
    )


def _shop(generator):
    jobs, machines, choices = map(int, generator.integers([15, 12, 1], [26, 19, 4]))
    return shops.plain(jobs, machines, generator, choices=choices)


MAKERS = {
    "network": _network,
    "two-echelons": lambda generator: networks.layered(100, (10, 8), generator),
    "roster": _ward,
    "shop": _shop,
    "factory": lambda generator: shops.factory(int(generator.integers(20, 61)), generator),
}


def practice(family, count=12):
    return [MAKERS[family](np.random.default_rng(FIRST_SEED + seed)) for seed in range(count)]
