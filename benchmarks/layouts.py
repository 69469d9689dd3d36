"""Generated plain shops unlike Taillard's: a short run beside a long one, and the lower bound."""

import argparse

import numpy as np
from public import THREADS

import rlgdm
from rlgdm.problems.shop.generate import Layout, plain

SIZES = ((20, 20), (40, 15))  # jobs and machines
SEED = 11

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--time", type=float, default=2)
    arguments.add_argument("--long", type=float, default=20)
    options = arguments.parse_args()
    for layout in Layout:
        for jobs, machines in SIZES:
            shop = plain(jobs, machines, np.random.default_rng(SEED), layout)
            short = rlgdm.solve(shop, options.time, seed=1, threads=THREADS)
            long = rlgdm.solve(shop, options.long, seed=2, threads=THREADS)
            print(
                f"{layout:7} {jobs} × {machines}: {short.cost:.0f} against {long.cost:.0f} "
                f"({short.cost / long.cost - 1:+.2%}); bound {long.lower_bound:.0f}",
                flush=True,
            )
