"""Compiling each person's patterns to the smallest automaton that costs them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.errors import InputError

from .kernels.layout import Automata
from .names import OFF
from .rules import HARD, Motif, Rules

MOST_STATES = 5_000
MOST_STEPS = 5_000_000  # states × kinds of day × shifts


class DayKind(NamedTuple):
    starts: int  # the first bits of the motifs that may begin
    leave: bool
    excused: float  # the length from which a hard motif may end


class Machine:
    """One set of motifs. Until it is minimised, a state has a bit for each step of each motif.

    That bit is set while the last days match the motif up to that step. Bit 0 marks a day of work.
    """

    def __init__(self, rules: Rules, motifs: list[Motif]) -> None:
        self._rules, self._motifs = rules, motifs
        self._fits = [int(shift in rules.names.work) for shift in range(rules.names.leave + 1)]
        self._firsts, self._lasts, bit = [], [], 2
        for motif in motifs:
            self._firsts.append(bit)
            for step in motif.steps:
                for shift in step:
                    self._fits[shift] |= bit
                bit <<= 1
            self._lasts.append(bit >> 1)
        self._ends = sum(self._lasts)
        self._beyond = 1 + max((len(motif.steps) for motif in motifs), default=0)  # every length
        self._starts = cache(self._starts_on)
        self.kinds: dict[DayKind, int] = {}
        self.states: dict[int, int] = {}

    def _starts_on(self, day: int) -> int:
        pairs = zip(self._motifs, self._firsts, strict=True)
        return 1 | sum(bit for motif, bit in pairs if motif.starts is None or day in motif.starts)

    def _matched(self, state: int, starts: int, shift: int) -> int:
        return ((state >> 1 << 2) | starts) & self._fits[shift]

    def enrol(self, person: int) -> tuple[int, list[int]]:
        """The state that the person starts in, and the kind of each of their days."""
        rules, state, kinds = self._rules, 0, self.kinds
        for day, shift in enumerate(rules.previous[person], -len(rules.previous[person])):
            state = self._matched(state, self._starts(day), shift) & ~self._ends
        leave = rules.leave[person] if self._fits[OFF] != self._fits[-1] else ()
        excused = (min(rules.excused_length(person, d), self._beyond) for d in range(rules.days))
        days = (DayKind(self._starts(d), d in leave, each) for d, each in enumerate(excused))
        first = self.states.setdefault(state, len(self.states))
        return first, [kinds.setdefault(day, len(kinds)) for day in days]

    def _explore(self) -> tuple[Ints, Ints, list[int]]:
        """For each state, kind and shift: the next state, and which set of motifs ends."""
        shifts, states, endings = len(self._rules.minutes), self.states, {0: 0}
        letters = [
            (kind.starts, shift or self._rules.names.leave * kind.leave)
            for kind in self.kinds
            for shift in range(shifts)
        ]
        queue, after, ended = list(states), [], []
        for state in queue:
            for starts, shift in letters:
                matched = self._matched(state, starts, shift)
                ended.append(endings.setdefault(matched & self._ends, len(endings)))
                if (reached := matched & ~self._ends) not in states:
                    states[reached] = len(queue)
                    queue.append(reached)
                after.append(states[reached])
            if len(queue) > MOST_STATES or len(after) > MOST_STEPS:
                longest = max(self._motifs, key=lambda motif: sum(map(len, motif.steps)))
                raise InputError(
                    f"one person's patterns, such as {longest.label}, need more than the limit of "
                    f"{MOST_STATES:,} states; a count with a window can replace a long one"
                )
        shape = len(queue), len(self.kinds), shifts
        return np.reshape(after, shape), np.reshape(ended, shape), list(endings)

    def compile(self) -> None:
        after, ended, endings = self._explore()
        self._ended_motifs = np.array(
            [[bool(e & bit) for bit in self._lasts] for e in endings], np.bool_
        )
        self._weights = np.array([motif.weight for motif in self._motifs])
        lengths = [len(motif.steps) for motif in self._motifs]
        hard = np.where(self._ended_motifs & (self._weights == HARD), lengths, self._beyond)
        shortest = hard.min(1, initial=self._beyond)[ended]
        broken = shortest < np.array([kind.excused for kind in self.kinds])[:, None]
        outputs = np.stack([self.costs(lambda weight: weight)[ended], broken], -1)
        # Moore's refinement. Work comes first in each key, so rested states stay lowest.
        worked = np.array([state & 1 for state in self.states])
        self.merged = _ranks(worked, outputs)
        while (finer := _ranks(self.merged, self.merged[after])).max() > self.merged.max():
            self.merged = finer
        kept = np.unique(self.merged, return_index=True)[1]
        self.size, self.rested = len(kept), int((worked[kept] == 0).sum())
        self.after, self.ended, self.broken = (
            each[kept].transpose(1, 2, 0) for each in (self.merged[after], ended, broken)
        )
        columns = np.stack([self.after, *outputs[kept].transpose(3, 1, 2, 0)])
        self.letters = _ranks(np.zeros(after.shape[2], np.int64), np.moveaxis(columns, 2, 0))

    def costs(self, scaled: Callable[[float], float]) -> Floats:
        """Of each set of motifs that can end together."""
        weights = [0.0 if weight == HARD else scaled(weight) for weight in self._weights]
        return np.asarray(self._ended_motifs @ np.array(weights), float)


def _ranks(first: Ints, rest: np.ndarray) -> Ints:
    """Number the distinct rows, in the order of `first`."""
    keys = [(int(major), row.tobytes()) for major, row in zip(first, rest, strict=True)]
    rank = {key: index for index, key in enumerate(sorted(set(keys)))}
    return np.array([rank[key] for key in keys])


class Patterns:
    """Everyone's automata. People with the same motifs share one."""

    def __init__(self, rules: Rules) -> None:
        own: list[list[Motif]] = [[] for _ in rules.previous]
        for motif in rules.motifs:
            for person in motif.people if motif.weight else ():
                own[person].append(motif)
        shared: dict[object, Machine] = {}
        self.machines, enrolled = [], []
        for person, motifs in enumerate(own):
            key = tuple((motif.steps, motif.weight, motif.starts) for motif in motifs)
            if key not in shared:
                shared[key] = Machine(rules, motifs)
            self.machines.append(shared[key])
            enrolled.append(shared[key].enrol(person))
        self._distinct, offsets, offset = list(shared.values()), {}, 0
        for machine in self._distinct:
            machine.compile()
            offsets[machine], offset = offset, offset + machine.after.size
        pairs = list(zip(self.machines, enrolled, strict=True))
        self._first = np.array([machine.merged[first] for machine, (first, _) in pairs])
        self._table = np.array(
            [offsets[each] + np.array(kinds) * each.after[0].size for each, (_, kinds) in pairs]
        )

    def automata(self, scaled: Callable[[float], float]) -> Automata:
        costs = {machine: machine.costs(scaled) for machine in self._distinct}
        return Automata(
            self._table,
            np.array([machine.size for machine in self.machines]),
            self._first,
            np.array([machine.rested for machine in self.machines]),
            np.concatenate([each.after for each in self._distinct], None).astype(np.uint32),
            np.concatenate([costs[each][each.ended] for each in self._distinct], None),
            np.concatenate([each.broken for each in self._distinct], None).astype(np.uint8),
            np.array([costs[machine].min() for machine in self.machines]),
            np.array([costs[machine].max() for machine in self.machines]),
        )
