"""Loading or compiling kernels before any clock starts, by searching a small example."""

from functools import cache

from rlgdm.engine.search import rehearse
from rlgdm.engine.state import Starter

from .family import Maker, Problem

REHEARSAL_SIZE = 30


@cache
def load_kernels_of(make: Maker[Problem], elementary: bool) -> None:
    problem = make(REHEARSAL_SIZE, 0)
    rehearse(problem.family.prepare(problem, None, elementary))


def load_kernels(problem: Problem, elementary: bool) -> None:
    family = problem.family
    make = family.example_like(problem) if family.example_like else family.example
    load_kernels_of(make, elementary)


def starter(problem: Problem, elementary: bool) -> Starter:
    """For a process that may not have met this kind of problem yet."""
    load_kernels(problem, elementary)
    return problem.family.prepare(problem, None, elementary)
