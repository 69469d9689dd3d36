"""Starts for a flow-like shop, where tabu search cannot reorder whole jobs."""

import numpy as np

from rlgdm.problems.compiled import Rng

from .instance import Instance
from .kernels.flow import anneal_jobs
from .kernels.layout import Chains
from .timetable import Schedule, Timetable

AGREEMENT = 0.85  # the share of the variance of a task's step that its machine explains
HOT = 0.15  # mean durations
MOST_WORK = 12_000_000  # as one call cannot be interrupted


def is_flow_like(instance: Instance) -> bool:
    """Whether there is no choice of machine, and the jobs take about the same route."""
    machine = instance.tables.modes.machine
    if len(machine) > instance.count:
        return False
    step = np.array([task.step for task in instance.rules.tasks], float)
    usual = np.bincount(machine, step) / np.bincount(machine).clip(min=1)
    return bool(usual[machine].var() > AGREEMENT * step.var())


def in_job_order(
    timetable: Timetable, chains: Chains, like: Schedule, work: int, rng: Rng
) -> Schedule:
    """Every machine takes the jobs in one order, annealed from that in which they end in `like`."""
    instance, work = timetable.instance, min(work, MOST_WORK)
    firsts = np.array([order.tasks[0] for order in instance.rules.orders], np.uint32)
    firsts = firsts[np.argsort(like.end[chains.lasts], kind="stable")]
    free, last = np.zeros((2, instance.machines), np.int64)
    hot = HOT * instance.mean_time * chains.scale
    anneal_jobs(chains, firsts, free, last, hot, work // (instance.count + 20), rng)
    timetable.work += work
    order = np.argsort(np.argsort(instance.job[firsts])[instance.job], kind="stable")
    return timetable.shifted(order.astype(np.uint32), like.mode)
