"""Annealing over drafts. It takes every scale from the moves that it has seen."""

import math
from collections import deque
from random import Random

from rlgdm.engine.state import Score, better

from .drafts import Draft, Drafter, Part, part_of
from .given import Id, call

HOTTEST, COLDEST = 0.3, 0.03  # in small rises of the cost; a start from 0.2 to 1 mattered little
MENDING_HEAT = 0.3  # in small rises of the violation, until a plan keeps every rule
SMALL, GAUGE_STEP = 0.2, 0.05  # a rise is small below that quantile; how fast the estimate moves
DEARER, CHEAPER = 1.01, 1 / 1.003  # for each move, so that 3 plans in 4 keep the rules
PENALTY_RANGE = 1e-3, 1e6  # about the cost of one item
MEND_SHARE = 0.5  # of the moves in a subproblem that breaks a rule
# A move that is far too dear in its own level is dropped before the levels below follow it.
AUDIT_SHARE, RELIEF_MEMORY = 0.05, 0.995
YIELD_MEMORY, LEAST_SHARE, TINY = 0.995, 0.1, 1e-3  # for sharing the moves among the levels
THAW, MOST_WARMTH, SWEEPS_RECALLED = 2.0, 300.0, 8
ROUNDING = 1e-9  # relative: a smaller change is none


class Gauge:
    """A running estimate of a small rise."""

    size = 0.0

    def hear(self, rise: float) -> None:
        step = GAUGE_STEP * (SMALL - (rise < self.size))
        self.size = self.size * math.exp(step) if self.size else rise


class Thaw:
    """A factor on the temperature, which rises while sweeps keep ending at the same scores."""

    def __init__(self, sweep: int) -> None:
        self._sweep, self._moves, self.warmth = sweep, 0, 1.0
        self._recent: deque[Score] = deque(maxlen=SWEEPS_RECALLED)

    def hear(self, score: Score) -> None:
        self._moves += 1
        if self._moves % self._sweep == 0:
            again = any(
                all(math.isclose(*pair, rel_tol=ROUNDING) for pair in zip(score, old, strict=True))
                for old in self._recent
            )
            self.warmth = min(max(self.warmth * (THAW if again else 1 / THAW), 1.0), MOST_WARMTH)
            self._recent.append(score)


class Annealer:
    def __init__(self, drafter: Drafter, first: Draft, random: Random) -> None:
        self._drafter, self._random = drafter, random
        self.current = self.best = first
        self.items = sum(len(part.level.items) for layer in first.layers for part in layer.values())
        self._gauges, self._breach = [Gauge() for _ in first.layers], Gauge()
        self._thaw = Thaw(2 * self.items)
        self._relief = [0.0] * len(first.layers)  # the most that the rest of the plan gave back
        self._yields = [LEAST_SHARE] * len(first.layers)  # the share of moves that helped
        self._weight = 1.0  # of a violation, in the cost of one item
        self.heedless = False  # whether mending ignores the cost, to cross level ground freely

    def go_to(self, draft: Draft) -> None:
        self.current = draft
        if draft.score < self.best.score:
            self.best = draft

    def penalised(self, score: Score) -> float:
        unit = abs(self.best.score.cost) / self.items or self._gauges[0].size or 1.0
        return score.cost + self._weight * unit * score.violation

    def prefers(self, one: Draft, other: Draft) -> bool:
        if self.best.score.violation:
            return better(other, one) is one
        return self.penalised(one.score) < self.penalised(other.score)

    def any_part(self, depth: int) -> list[Id]:
        """The key of a random subproblem, in a list that is empty if the level has none."""
        keys = [key for key, part in self.current.layers[depth].items() if part.level.items]
        return keys and [self._random.choice(keys)]

    def _culprits(self, depth: int) -> list[Id]:
        """The members of this level's groups whose subproblems break a rule."""
        lower = (self.current.layers[each] for each in self._drafter.followers[depth])
        parts = (part for layer in lower for part in layer.values() if part.score.violation)
        return [member for part in parts for member in part.members]

    def _moved(self, depth: int, old: Part, jumps: bool) -> Part | None:
        level, random = old.level, self._random
        mends = self.current.score.violation and random.random() < MEND_SHARE
        if jumps:
            decision = level.jump(old.decision, random)
        elif mends and old.own.violation:
            decision = level.mend(old.decision, random)
        elif mends and (culprits := [i for i in self._culprits(depth) if i in level.items]):
            decision = level.regroup(old.decision, random.choice(culprits), random)
        else:
            decision = level.move(old.decision, random)
        return None if decision == old.decision else part_of(level, old.members, decision, old)

    def _proposal(self, depth: int, key: Id, jumps: bool = False) -> Part | None:
        old = self.current.layers[depth][key]
        return call(self._drafter.place(depth, key), self._moved, depth, old, jumps)

    def neighbour(self, depth: int, key: Id, jumps: bool = False) -> Draft:
        part = self._proposal(depth, key, jumps)
        if part is None:
            return self.current
        return self._drafter.changed(self.current, depth, key, part, self._random)

    def pays(self, depth: int) -> bool:
        return self._yields[depth] >= LEAST_SHARE * max(self._yields)

    def any_depth(self, depths: range) -> int:
        """Levels whose moves have lately helped get more of them."""
        yields = self._yields[depths.start : depths.stop]
        floor = LEAST_SHARE * max(yields)
        return self._random.choices(depths, [each + floor for each in yields])[0]

    def step(self, depth: int, key: Id, heat: float, progress: float) -> None:
        """Try one move. `heat` is a factor on the scheduled temperature."""
        before, helped = self.current, False
        if (part := self._proposal(depth, key)) is not None:
            luck = -heat * self._thaw.warmth * math.log(1 - self._random.random())
            allowance = luck * self._gauges[depth].size * COLDEST * (HOTTEST / COLDEST) ** progress
            if self.best.score.violation:
                helped = self._mend(depth, key, part, allowance, luck)
            else:
                helped = self._improve(depth, key, part, allowance)
        self._thaw.hear(self.current.score)
        self._yields[depth] += (1 - YIELD_MEMORY) * (helped + TINY - self._yields[depth])
        if not self.best.score.violation:
            weight = self._weight * (DEARER if before.score.violation else CHEAPER)
            self._weight = min(max(weight, PENALTY_RANGE[0]), PENALTY_RANGE[1])

    def _followed(self, depth: int, key: Id, part: Part) -> tuple[Draft, float, float]:
        """The whole plan after a move, and the rises in its violation and its cost."""
        draft = self._drafter.changed(self.current, depth, key, part, self._random)
        breach, rise = (
            new - old if abs(new - old) > ROUNDING * abs(old) else 0.0
            for new, old in zip(draft.score, self.current.score, strict=True)
        )
        if not breach and rise > 0:
            self._gauges[depth].hear(rise)
        return draft, breach, rise

    def _mend(self, depth: int, key: Id, part: Part, allowance: float, luck: float) -> bool:
        """Until some plan keeps every rule, the cost only settles ties."""
        leeway = luck * MENDING_HEAT * self._breach.size
        if self._breach.size and part.score.violation > self.current.score.violation + leeway:
            return False
        draft, breach, rise = self._followed(depth, key, part)
        if breach > 0:
            self._breach.hear(breach)
        if breach <= leeway if breach else self.heedless or rise <= allowance:
            self.go_to(draft)
        return breach < 0

    def _improve(self, depth: int, key: Id, part: Part, allowance: float) -> bool:
        before, old = self.current.score, self.current.layers[depth][key].score
        own, gauge = self.penalised(part.score) - self.penalised(old), self._gauges[depth]
        elsewhere = self.penalised(Score(before.violation - old.violation, 0.0))
        hopeless = own - self._relief[depth] - elsewhere > allowance
        if hopeless and gauge.size and self._random.random() > AUDIT_SHARE:
            if part.score.violation == old.violation:
                gauge.hear(own)
            return False
        draft, breach, rise = self._followed(depth, key, part)
        change = self.penalised(Score(breach, rise))
        self._relief[depth] = max(self._relief[depth] * RELIEF_MEMORY, own - change - elsewhere)
        if change <= allowance or draft.score < self.best.score:
            self.go_to(draft)
        return change < 0
