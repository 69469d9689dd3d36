"""Longest paths through a run of tasks on one machine, in a form that joins in constant time."""

from rlgdm.problems.compiled import inlined

from .graph import Graph, job_head, job_tail, setup_between
from .layout import Chains

# Its first and last tasks, then the longest paths that come in by the machine or by a job and
# go out by the machine or by a job: machine to machine, job to machine, machine to job, job to job.
Run = tuple[int, int, int, int, int, int]


@inlined
def alone(chains: Chains, graph: Graph, task: int) -> Run:
    time, head, tail = (
        graph.time[task],
        job_head(chains, graph, task),
        job_tail(chains, graph, task),
    )
    return task, task, time, head + time, time + tail, head + time + tail


@inlined
def joined(chains: Chains, machine: int, one: Run, other: Run) -> Run:
    first, one_last, one_through, one_finish, one_tail, one_inner = one
    other_first, last, other_through, other_finish, other_tail, other_inner = other
    setup = setup_between(chains, machine, one_last, other_first)
    return (
        first,
        last,
        one_through + setup + other_through,
        max(one_finish + setup + other_through, other_finish),
        max(one_tail, one_through + setup + other_tail),
        max(one_inner, other_inner, one_finish + setup + other_tail),
    )


@inlined
def longest(chains: Chains, graph: Graph, machine: int, before: int, run: Run, after: int) -> int:
    """Through the run, if it stood between these two nodes."""
    first, last, through, finish, tail, inner = run
    free = graph.finish[before] + setup_between(chains, machine, before, first)
    rest = graph.tail[after] + setup_between(chains, machine, last, after)
    return int(max(inner, free + tail, max(finish, free + through) + rest))
