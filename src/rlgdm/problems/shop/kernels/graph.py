"""The disjunctive graph: each machine's line of tasks, and the longest paths through them."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Indices, Ints
from rlgdm.problems.compiled import inlined, kernel

from .layout import Chains, setup_time, signed


class Graph(NamedTuple):
    """A line opens with its machine's own node, and closes with the node that means none."""

    order: Indices  # topological
    mode: Indices
    rank: Ints  # in the order
    line: Indices  # every machine's, where `Modes.room` puts them
    close: Ints  # by machine: the place of its closing node
    place: Ints
    before: Indices  # on its machine
    after: Indices
    time: Ints
    setup: Ints  # just before it
    finish: Ints  # the longest path to its end
    tail: Ints  # the longest path from its start
    marked: Indices
    spare: Indices


def new_graph(chains: Chains) -> Graph:
    nodes, machines, count = (
        len(chains.before),
        len(chains.setups.table),
        len(chains.modes.first) - 1,
    )

    def indices(size: int) -> Indices:
        return np.zeros(size, np.uint32)

    def ints(size: int = nodes) -> Ints:
        return np.zeros(size, np.int64)

    graph = Graph(
        order=indices(count),
        mode=indices(count),
        rank=ints(),
        line=indices(chains.modes.room[-1]),
        close=ints(machines),
        place=ints(),
        before=indices(nodes),
        after=indices(nodes),
        time=ints(),
        setup=ints(),
        finish=ints(),
        tail=ints(),
        marked=indices(nodes),
        spare=indices(count),
    )
    graph.finish[count:-1] = chains.now
    return graph


@inlined
def setup_between(chains: Chains, machine: int, first: int, second: int) -> int:
    setups = chains.setups
    if not setups.used:
        return 0
    return setup_time(setups, machine, setups.family[first], setups.family[second])


@inlined
def job_head(chains: Chains, graph: Graph, task: int) -> int:
    return int(graph.finish[chains.before[task]] + chains.lag[task])


@inlined
def job_tail(chains: Chains, graph: Graph, task: int) -> int:
    later = chains.after[task]
    return int(graph.tail[later] + chains.lag[later])


@inlined
def _link(chains: Chains, graph: Graph, machine: int, place: int) -> None:
    first, second = graph.line[place - 1], graph.line[place]
    graph.after[first], graph.before[second] = second, first
    graph.setup[second] = setup_between(chains, machine, first, second)


@inlined
def retime(chains: Chains, graph: Graph, low: int, high: int) -> int:
    """Work out heads from one rank on and tails from another back. Returns the makespan."""
    finish, tail, time = graph.finish, graph.tail, graph.time
    onward, back = graph.order[low:], graph.order[: high + 1]
    if chains.gaps:
        for task in onward:
            freed = finish[graph.before[task]] + graph.setup[task]
            finish[task] = max(job_head(chains, graph, task), freed) + time[task]
        for task in back[::-1]:
            later = graph.after[task]
            behind = tail[later] + graph.setup[later]
            tail[task] = max(job_tail(chains, graph, task), behind) + time[task]
    else:
        for task in onward:
            finish[task] = max(finish[chains.before[task]], finish[graph.before[task]]) + time[task]
        for rank in range(high, -1, -1):
            task = graph.order[np.uint64(rank)]
            tail[task] = max(tail[chains.after[task]], tail[graph.after[task]]) + time[task]
    makespan = 0
    for task in chains.lasts:
        makespan = max(makespan, finish[task])
    return makespan


@kernel
def load(chains: Chains, graph: Graph) -> int:
    """Build all the rest from the order and the modes. Returns the makespan."""
    modes, count, none = chains.modes, len(graph.order), len(graph.before) - 1
    for machine in range(len(graph.close)):
        graph.line[modes.room[machine]] = count + machine
        graph.close[machine] = modes.room[machine] + 1
        graph.rank[count + machine] = -1
    graph.rank[none] = count
    for rank in range(count):
        task = graph.order[rank]
        machine = modes.machine[graph.mode[task]]
        graph.rank[task], graph.time[task] = rank, modes.time[graph.mode[task]]
        graph.place[task] = graph.close[machine]
        graph.line[graph.close[machine]] = task
        graph.close[machine] += 1
    for machine in range(len(graph.close)):
        graph.line[graph.close[machine]] = none
        for place in range(modes.room[machine] + 1, graph.close[machine] + 1):
            _link(chains, graph, machine, place)
    return retime(chains, graph, 0, count - 1)


@inlined
def _carry(graph: Graph, in_job: Indices, on_machine: Indices, task: int, last: int) -> None:
    """Move the task past the rank `last` in the order, with all between that hangs on it."""
    first = graph.rank[task]
    step = 1 if last > first else -1
    kept, carried = first, 0
    for rank in range(first, last + step, step):
        other = graph.order[rank]
        hangs = graph.marked[in_job[other]] | graph.marked[on_machine[other]] | (other == task)
        # Written to both lists and counted in one, as a branch here would be a guess.
        graph.marked[other] = hangs
        graph.spare[carried], graph.order[kept], graph.rank[other] = other, other, kept
        carried += signed(hangs)
        kept += step * (1 - signed(hangs))
    for other in graph.spare[:carried]:
        graph.order[kept], graph.rank[other], graph.marked[other] = other, kept, 0
        kept += step


@inlined
def _shift(graph: Graph, first: int, last: int, step: int) -> None:
    """Fill each place from `first` up to `last` from the next one."""
    for place in range(first, last, step):
        graph.line[place] = other = graph.line[place + step]
        graph.place[other] = place


@inlined
def move(chains: Chains, graph: Graph, task: int, mode: int, place: int) -> tuple[int, int]:
    """Put the task at a place of its mode's line, which must make no cycle.

    Returns the lowest and the highest rank that must be timed again.
    """
    old, new = chains.modes.machine[graph.mode[task]], chains.modes.machine[mode]
    left = graph.place[task]
    if old == new:
        _shift(graph, left, place, 1 if place > left else -1)
    else:
        _shift(graph, left, graph.close[old], 1)
        graph.close[old] -= 1
        graph.close[new] += 1
        _shift(graph, graph.close[new], place, -1)
    graph.line[place], graph.place[task] = task, place
    graph.mode[task], graph.time[task] = mode, chains.modes.time[mode]
    _link(chains, graph, old, left + (old == new and place < left))
    _link(chains, graph, new, place)
    _link(chains, graph, new, place + 1)

    low = high = graph.rank[task]
    if graph.rank[graph.before[task]] > high:
        high = graph.rank[graph.before[task]]
        _carry(graph, chains.before, graph.before, task, high)
    elif graph.rank[graph.after[task]] < low:
        low = graph.rank[graph.after[task]]
        _carry(graph, chains.after, graph.after, task, low)
    return low, high
