"""One thread's search for an assignment. Parts, or the whole, are solved exactly."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from rlgdm.arrays import Floats, Ints
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Score
from rlgdm.model.graph import ADVISED, Kind, Level, LevelType, Traits

from .data import AssignmentPlan, LinearAssignment, Pair
from .graphs import assignment_graph

PART = 150  # rows, whose exact solve is about one slice of work at worst
EDITS = 16  # drawn at each step
SPARE_WORK = 15_000_000  # about 50 ms, which a run may overstay


class AssignmentState:
    """Rows are the smaller side, so that each has a column."""

    def __init__(
        self,
        problem: LinearAssignment,
        cost: Floats,
        start: AssignmentPlan | None,
        elementary: bool,
        generator: np.random.Generator,
    ) -> None:
        self._problem, self._elementary, self._generator = problem, elementary, generator
        self._flipped = cost.shape[0] > cost.shape[1]
        self._cost = cost.T if self._flipped else cost
        rows, columns = self._cost.shape
        self._rows, self._proven = np.arange(rows), False
        self.natural_work = rows * rows * columns // 3 + 1  # of the whole solve, at worst
        # Each row's column, and then the columns that no row has.
        self._order = self._first(start)
        self._best = Offer(Score(0.0, self._paid().sum()), self._order.copy())

    def _first(self, start: AssignmentPlan | None) -> Ints:
        """The start's pairs where they agree; other rows take the cheapest or a random column."""
        agents = {agent.id: index for index, agent in enumerate(self._problem.agents)}
        tasks = {task: index for index, task in enumerate(self._problem.tasks)}
        chosen, free = np.full(len(self._rows), -1), np.ones(self._cost.shape[1], np.bool_)
        for pair in start.pairs if start else []:
            row, column = (agents[pair.agent], tasks[pair.task])[:: -1 if self._flipped else 1]
            if chosen[row] < 0 and free[column]:
                chosen[row], free[column] = column, False
        for row in np.flatnonzero(chosen < 0).tolist():
            price = self._generator.random(len(free)) if self._elementary else self._cost[row]
            chosen[row] = np.where(free, price, np.inf).argmin()
            free[chosen[row]] = False
        return np.concatenate([chosen, np.flatnonzero(free)])

    def _paid(self) -> Floats:
        return np.asarray(self._cost[self._rows, self._order[: len(self._rows)]])

    def observe(self, burst: Burst) -> Observation:
        """Each action's move is the places in the order that it may change."""
        paid = self._paid()
        scale = abs(paid).sum() or 1
        if self._elementary:
            rows = self._generator.permutation(self._rows)[:EDITS]
            actions = [self._swap(row, paid, scale) for row in rows]
        else:
            regret = (paid - self._cost.min(1)) / scale
            part = self._part()
            gain = regret[part[part < len(paid)]].sum() / 2
            actions = [Action(Traits(Kind.FOCUS, gain=gain), part)]
            # The whole solve cannot be cut short, so it is offered only while it fits the run.
            if self.natural_work <= burst.run_work * burst.progress + SPARE_WORK:
                whole = Traits(Kind.INTENSIFY, gain=regret.sum(), promise=ADVISED)
                actions.insert(0, Action(whole, np.arange(len(self._order))))
        advice = int(np.argmax([action.traits.gain for action in actions]))
        return Observation(actions, lambda: [self._level(actions)], advice)

    def _level(self, actions: list[Action]) -> Level:
        rows, taken = len(self._rows), np.zeros(self._cost.shape)
        taken[self._rows, self._order[:rows]] = 1
        touched = np.zeros((len(actions), sum(taken.shape)), np.float32)
        for marks, (_, places) in zip(touched, actions, strict=True):
            marks[places[places < rows]] = marks[rows + self._order[places]] = 1
        graph = assignment_graph(self._cost, taken)
        return Level(LevelType.ASSIGNMENT, graph, np.ones_like(touched[:1]), touched)

    def _swap(self, row: int, paid: Floats, scale: float) -> Action:
        """The row's best exchange, with another row or for a free column."""
        gains = paid[row] - self._cost[row, self._order]
        gains[: len(paid)] += paid - self._cost[:, self._order[row]]
        gains[row] = -np.inf if len(gains) > 1 else 0
        other = gains.argmax()
        return Action(Traits(Kind.EDIT, gain=gains[other] / scale), np.array([row, other]))

    def _part(self) -> Ints:
        """Up to half of the rows, and some free columns."""
        rows, shuffled = len(self._rows), self._generator.permutation(len(self._order))
        chosen = shuffled[shuffled < rows][: min(PART, rows // 2 + 1)]
        return np.concatenate([chosen, shuffled[shuffled >= rows][:PART]])

    def _solve(self, places: Ints) -> None:
        """`places` lists its rows first."""
        rows, columns = places[places < len(self._rows)], self._order[places]
        _, chosen = linear_sum_assignment(self._cost[np.ix_(rows, columns)])
        self._order[places] = np.concatenate([columns[chosen], np.delete(columns, chosen)])

    def apply(self, action: Action, burst: Burst) -> None:
        places = action.move
        if action.traits.kind == Kind.EDIT:
            self._order[places] = self._order[places[::-1]]
        elif action.traits.kind == Kind.INTENSIFY:
            self._solve(places)
            self._proven = True
        else:
            for _ in burst.slices(burst.work):
                self._solve(places)
                places = self._part()
        score = Score(0.0, self._paid().sum())
        if score < self._best.score:
            self._best = Offer(score, self._order.copy())

    def offer(self) -> Offer:
        return self._best._replace(proven=self._proven)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            if offer.score < self._best.score:
                self._best, self._order = offer, offer.plan.copy()

    def repair(self) -> AssignmentPlan:
        sides = self._rows, self._best.plan[: len(self._rows)]
        pairs = sorted(zip(*(sides[::-1] if self._flipped else sides), strict=True))
        agents, tasks = self._problem.agents, self._problem.tasks
        return AssignmentPlan(pairs=[Pair(agent=agents[a].id, task=tasks[t]) for a, t in pairs])
