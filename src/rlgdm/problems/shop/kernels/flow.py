"""Annealing over one order of the jobs for all machines, which suits a flow-like shop."""

from rlgdm.arrays import Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise

from .graph import setup_between
from .layout import Chains, signed


@inlined
def _makespan(chains: Chains, firsts: Indices, free: Ints, last: Ints) -> int:
    """`firsts` has each job's first task, and each task has one mode."""
    count, makespan = len(chains.modes.task), 0
    for machine in range(len(free)):
        free[machine], last[machine] = chains.now, count + machine
    for first in firsts:
        task, end = signed(first), 0
        while task < count:
            machine = signed(chains.modes.machine[task])
            freed = free[machine] + setup_between(chains, machine, last[machine], task)
            free[machine] = end = max(end + chains.lag[task], freed) + chains.modes.time[task]
            last[machine], task = task, signed(chains.after[task])
        makespan = max(makespan, end)
    return makespan


@inlined
def _reinsert(firsts: Indices, left: int, place: int) -> None:
    job, step = firsts[left], 1 if place > left else -1
    for index in range(left, place, step):
        firsts[index] = firsts[index + step]
    firsts[place] = job


@kernel
def anneal_jobs(
    chains: Chains, firsts: Indices, free: Ints, last: Ints, hot: float, moves: int, rng: Rng
) -> None:
    """Move one job at a time, cooling from `hot` to nothing."""
    makespan = _makespan(chains, firsts, free, last)
    for move in range(moves):
        left, place = below(rng, len(firsts)), below(rng, len(firsts))
        _reinsert(firsts, left, place)
        moved = _makespan(chains, firsts, free, last)
        if moved - makespan <= tolerated_rise(rng, hot * (1 - move / moves)):
            makespan = moved
        else:
            _reinsert(firsts, place, left)
