"""One thread's search: keep the best colouring, and try for one with a colour fewer."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Score
from rlgdm.model.graph import ADVISED, Kind, Level, LevelType, Traits
from rlgdm.problems.compiled import seeded

from .data import ColouringPlan
from .instance import Instance, by_size
from .kernels import tabu
from .kernels.tabu import CLASHES, CLASHING, FEWEST, MOVES, PALETTE

KINDS = (Kind.DENOISE, Kind.PERTURB, Kind.INTENSIFY, Kind.SWITCH, Kind.PROPOSE)
# The rule's escapes, by the number of bursts since the clashes last set a record.
ESCAPES = {1: Kind.PROPOSE, 4: Kind.PERTURB, 8: Kind.INTENSIFY, 12: Kind.PERTURB, 15: Kind.SWITCH}
ESCAPE_PERIOD = 16
PERTURBED = 0.1  # the share of nodes
CLIQUE_EFFORT = 0.5  # of a burst
REGROUPINGS = 3
EDITS = 16  # drawn at each step
BURST_SWEEPS, MOST_NATURAL_WORK = 300, 10_000_000


class ColouringState:
    def __init__(
        self,
        instance: Instance,
        start: ColouringPlan | None,
        elementary: bool,
        generator: np.random.Generator,
    ) -> None:
        self._instance, self._elementary, self._generator = instance, elementary, generator
        self._rng, self._bound, self._count = seeded(generator), instance.bound, len(instance.nodes)
        self.natural_work = min(BURST_SWEEPS * instance.sweep_work, MOST_NATURAL_WORK)
        self._tries: Counter[Kind] = Counter()  # at this number of colours
        first = instance.first
        if elementary:
            first = instance.first_fit(generator.permutation(self._count))
        self._trial = tabu.blank_trial(self._count, int(first.max()) + 1)
        self._keep(first)
        if start and start.colours:
            self._resume(start)
        self._harvest()

    def _resume(self, start: ColouringPlan) -> None:
        """Surplus colours and clashes are left to the search to mend."""
        sizes = Counter(start.colours.values())
        rank = {colour: place for place, (colour, _) in enumerate(sizes.most_common())}
        given = (start.colours.get(node, -1) for node in self._instance.nodes)
        self._load(np.array([rank.get(colour, -1) for colour in given]))

    def _load(self, colours: Ints) -> None:
        tabu.load(self._instance.adjacency, self._trial, colours, max(self._used - 1, 1))

    def _keep(self, colours: Ints) -> None:
        """Take a colouring with no clash as the best, and try to do without its smallest class."""
        self._best = by_size(colours)
        self._used, self._stalled = int(self._best.max()) + 1, 0
        self._tries.clear()
        self._load(self._best)

    def _harvest(self) -> None:
        while self._trial.tally[FEWEST] == 0 and self._used > 1:
            self._keep(self._trial.closest)

    def observe(self, burst: Burst) -> Observation:
        trial = self._trial
        clashing = trial.clashing[: trial.tally[CLASHING]].copy()
        if self._elementary:
            nodes = self._generator.permutation(clashing if len(clashing) else [0])[:EDITS]
            actions = [self._edit(int(node)) for node in nodes]
            advice = int(np.argmax([action.traits.gain for action in actions]))
        else:
            advised = ESCAPES.get(self._stalled % ESCAPE_PERIOD, Kind.DENOISE)
            actions, advice = [self._burst(kind, advised) for kind in KINDS], KINDS.index(advised)

        def levels() -> list[Level]:
            touched = np.zeros((len(actions), self._count), np.float32)
            for row, (traits, move) in zip(touched, actions, strict=True):
                local = traits.kind in (Kind.DENOISE, Kind.INTENSIFY)
                row[move[0] if move else clashing if local else slice(None)] = 1
            whole = np.ones((1, self._count), np.float32)
            return [Level(LevelType.COLOURING, self._instance.graph(trial), whole, touched)]

        return Observation(actions, levels, advice)

    def _burst(self, kind: Kind, advised: Kind) -> Action:
        effort = CLIQUE_EFFORT if kind == Kind.PROPOSE else 1.0
        promise = ADVISED * (kind == advised)
        return Action(Traits(kind, promise=promise, effort=effort, tries=self._tries[kind]))

    def _edit(self, node: int) -> Action:
        """Give the node the other colour that clashes least, and not a tabu one if possible."""
        trial, palette = self._trial, self._trial.tally[PALETTE]
        around, own = trial.around[node, :palette], trial.colours[node]
        forbidden = trial.tabu[node, :palette] > trial.tally[MOVES]
        price = around + self._count * forbidden + self._generator.random(palette)
        price[own] = np.inf
        colour = int(price.argmin())
        gain = (around[own] - around[colour]) / self._count
        return Action(Traits(Kind.EDIT, gain=gain, tries=int(forbidden[colour])), (node, colour))

    def _recolour(self, node: int, colour: int) -> None:
        tabu.recolour(self._instance.adjacency, self._trial, node, colour, self._rng)

    def apply(self, action: Action, burst: Burst) -> None:
        kind, trial, generator = action.traits.kind, self._trial, self._generator
        self._tries[kind] += 1
        self._stalled += 1
        if kind == Kind.EDIT:
            self._recolour(*action.move)
            self._harvest()
            return
        if kind == Kind.PROPOSE:
            for work, _ in burst.slices(max(int(CLIQUE_EFFORT * burst.work), 1)):
                self._bound = max(self._bound, self._instance.clique(work, self._rng))
                if self._used <= self._bound:
                    break
            return
        if kind == Kind.PERTURB:
            for node in generator.integers(self._count, size=int(PERTURBED * self._count) + 1):
                self._recolour(int(node), int(generator.integers(trial.tally[PALETTE])))
        elif kind == Kind.INTENSIFY:
            self._load(trial.closest.copy())
        elif kind == Kind.SWITCH:
            self._load(by_size(self._regrouped()))
        self._denoise(burst)

    def _regrouped(self) -> Ints:
        """First fit over the best plan's classes in a new order, which never adds a colour."""
        colours = self._best
        for _ in range(REGROUPINGS):
            order = self._generator.permutation(self._used)[colours].argsort(kind="stable")
            colours = self._instance.first_fit(order)
        return colours

    def _denoise(self, burst: Burst) -> None:
        instance, trial = self._instance, self._trial
        fewest = trial.tally[FEWEST]
        for work, _ in burst.slices(burst.work):
            while work > 0:
                work = tabu.tabu_search(instance.adjacency, trial, work, self._rng)
                work -= instance.sweep_work * int(trial.tally[CLASHES] == 0)
                self._harvest()
                if self._used <= self._bound:
                    return
        if trial.tally[FEWEST] < fewest:
            self._stalled = 0

    def offer(self) -> Offer:
        proven = self._used <= self._bound
        return Offer(Score(0.0, self._used), self._best, self._bound, proven, float(self._bound))

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self._bound = max(self._bound, offer.news)
            if offer.score.cost < self._used:
                self._keep(offer.plan)
                self._harvest()

    def repair(self) -> ColouringPlan:
        colours = (self._best + 1).tolist()
        return ColouringPlan(colours=dict(zip(self._instance.nodes, colours, strict=True)))
