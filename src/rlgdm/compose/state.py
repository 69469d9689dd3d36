"""The search of any composed problem."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from rlgdm.engine.clock import SLICE_WORK, Burst
from rlgdm.engine.state import Action, Observation, Offer, Score, Seat
from rlgdm.errors import InputError
from rlgdm.model.graph import ADVISED, Kind, Level, Traits

from .annealing import Annealer
from .drafts import WHOLE, Draft, Drafter
from .graphs import Reach, levels_of
from .plans import Plan, plan_of

# A user's function may take any time, so each move is a slice: the engine reads the clock between
# any two, and measures how many fit in a burst.
MOVE_WORK = SLICE_WORK
MOVES_AN_ITEM, FEWEST_MOVES, MOST_MOVES = 2, 60, 1000  # in a burst under a step limit
HEAT = {Kind.PERTURB: 3.0, Kind.INTENSIFY: 0.3}
LATE = 0.05  # the progress from which the rule polishes the best plan
STRAYED, STALLED = 3, 8  # bursts outside the rules, and without a better plan, before the rule acts
GAIN_MEMORY = 0.7
EDITS = 12  # drawn at each step

Arm = tuple[Kind, int]  # with the first depth that it acts on


def _fall(before: Score, after: Score) -> float:
    """As a share of the cost, or of the violation where that changed."""
    if before.violation != after.violation:
        return 1 - 2 * after.violation / (before.violation + after.violation)
    return (before.cost - after.cost) / (abs(before.cost) or abs(after.cost) or 1)


class ComposedState:
    def __init__(self, drafter: Drafter, first: Draft, elementary: bool, seat: Seat) -> None:
        self._drafter, self._elementary, self._model = drafter, elementary, seat.model
        self._random = Random(int(seat.generator.integers(2**62)))
        self._annealer = Annealer(drafter, first, self._random)
        self._depths = range(len(first.layers))
        moves = min(max(MOVES_AN_ITEM * self._annealer.items, FEWEST_MOVES), MOST_MOVES)
        self.natural_work = moves * MOVE_WORK
        self._gains: dict[Arm, float] = defaultdict(float)
        self._tries: Counter[Arm] = Counter()  # since the best plan last improved
        self._lost: Counter[int] = Counter()  # trials in a row with no better plan, by depth
        self._stalled = self._strayed = self._since_trial = 0

    def _depth(self, depth: int) -> float:
        return depth / max(self._depths[-1], 1)

    def observe(self, burst: Burst) -> Observation:
        if self._elementary:
            actions = self._edits(burst)
            reaches = [action.move[0] for action in actions]
            advice = max(range(len(actions)), key=lambda index: actions[index].traits.gain)
        else:
            options = self._options()
            reaches, advised = list(options.values()), self._advised(options, burst.progress)
            actions = [self._action(arm, reach, arm == advised) for arm, reach in options.items()]
            advice = list(options).index(advised)
        return Observation(actions, lambda: self._levels(reaches), advice)

    def _levels(self, reaches: list[Reach]) -> list[Level]:
        levels = levels_of(self._drafter, self._annealer.current, reaches)
        if unknown := sorted({level.type for level in levels} - set(self._model.levels)):
            raise InputError(
                f"the model has no {unknown[0]} level; give `solve` the model that "
                "`compose.pretrain` makes for it, or use the controller `rule`"
            )
        return levels

    def _options(self) -> dict[Arm, Reach]:
        whole = (Kind.DENOISE, Kind.PERTURB, Kind.INTENSIFY)
        options = {(kind, 0): Reach(self._depths) for kind in whole}
        focuses = len(self._depths) > 1 and not self._annealer.best.score.violation
        for depth in self._depths:
            for key in self._annealer.any_part(depth):
                if focuses and self._annealer.pays(depth):
                    options[Kind.FOCUS, depth] = Reach(range(depth, depth + 1))
                if depth < max(self._depths[-1], 1):
                    options[Kind.SWITCH, depth] = Reach(range(depth, depth + 1), (key,))
        return options

    def _advised(self, options: dict[Arm, Reach], progress: float) -> Arm:
        """Anneal. While that finds nothing, try jumps, and less often the more have failed."""
        feasible = not self._annealer.best.score.violation
        if feasible and (progress < LATE or self._strayed >= STRAYED):
            return Kind.INTENSIFY, 0
        if self._stalled % STALLED == STALLED - 1:
            return Kind.PERTURB, 0
        trial = min(
            (arm for arm in options if arm[0] == Kind.SWITCH), key=lambda a: self._lost[a[1]]
        )
        if self._stalled and self._since_trial >= 2 * self._lost[trial[1]]:
            return trial
        return Kind.DENOISE, 0

    def _action(self, arm: Arm, reach: Reach, advised: bool) -> Action:
        traits = Traits(
            arm[0],
            depth=self._depth(reach.depths[-1]),
            gain=self._gains[arm],
            promise=ADVISED * advised,
            tries=self._tries[arm],
        )
        return Action(traits, reach)

    def _edits(self, burst: Burst) -> list[Action]:
        annealer, actions = self._annealer, list[Action]()
        slices = burst.slices((EDITS - 1) * MOVE_WORK)
        while not actions or next(slices, None):
            depth = len(actions) % len(self._depths)
            depth, keys = (depth, keys) if (keys := annealer.any_part(depth)) else (0, [WHOLE])
            draft = annealer.neighbour(depth, keys[0])
            gain = -1.0 if draft is annealer.current else _fall(annealer.current.score, draft.score)
            reach = Reach(range(depth, depth + 1), tuple(keys))
            actions.append(Action(Traits(Kind.EDIT, self._depth(depth), gain), (reach, draft)))
        return actions

    def apply(self, action: Action, burst: Burst) -> None:
        kind, annealer = action.traits.kind, self._annealer
        if kind == Kind.EDIT:
            annealer.go_to(action.move[1])
            return
        reach, best = action.move, annealer.best.score
        moves = max(round(burst.work / MOVE_WORK), 1)
        annealer.heedless = self._stalled % 2 == 1
        self._since_trial += 1
        if kind == Kind.INTENSIFY:
            annealer.go_to(annealer.best)
        if kind == Kind.SWITCH:
            self._trial(reach, burst, moves)
        else:
            self._anneal(reach.depths, HEAT.get(kind, 1.0), burst, moves)

        arm, gain = (kind, reach.depths[0]), _fall(best, annealer.best.score)
        self._gains[arm] += (1 - GAIN_MEMORY) * (gain - self._gains[arm])
        self._tries[arm] += 1
        self._strayed = self._strayed + 1 if annealer.current.score.violation else 0
        self._stalled += 1
        if gain > 0:
            self._stalled = 0
            self._tries.clear()

    def _anneal(self, depths: range, heat: float, burst: Burst, moves: int) -> None:
        annealer = self._annealer
        for _, progress in burst.slices(moves * MOVE_WORK):
            depth = annealer.any_depth(depths)
            for key in annealer.any_part(depth):
                annealer.step(depth, key, heat, progress)

    def _trial(self, reach: Reach, burst: Burst, moves: int) -> None:
        """Jump, let the levels below catch up, then all; and go back unless that paid."""
        annealer, [depth], [key] = self._annealer, reach.depths, reach.keys
        before, best = annealer.current, annealer.best
        annealer.go_to(annealer.neighbour(depth, key, jumps=True))
        for depths in (self._depths[depth + 1 :] or self._depths, self._depths):
            self._anneal(depths, 1.0, burst, moves // 2)
        self._lost[depth] = self._lost[depth] + 1 if annealer.best is best else 0
        self._since_trial = 0
        if not annealer.prefers(annealer.current, before):
            annealer.go_to(before)

    def offer(self) -> Offer:
        return Offer(self._annealer.best.score, self._annealer.best)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            if offer.score < self._annealer.best.score:
                self._annealer.go_to(offer.plan)

    def repair(self) -> Plan:
        return plan_of(self._drafter, self._annealer.best.layers)
