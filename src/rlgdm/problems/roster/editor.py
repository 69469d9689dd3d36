"""One whole roster under edit: its score, and the shift-swap repair."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.engine.state import Score
from rlgdm.problems.compiled import seeded

from .instance import Instance
from .kernels import swaps
from .kernels.layout import Bytes, new_ledger
from .kernels.paths import LENIENT, Scope, new_paths

REPLY_SCOPE = Scope(width=1.0, breadth=2**16, lanes=2_000, strictness=LENIENT)
HOT, COLD = 0.02, 0.001  # the swaps' temperatures, over the instance's scale


class Found(NamedTuple):
    score: Score
    lines: Bytes  # [person, day]; never changed


class Editor:
    """Also holds one thread's scratch space for shortest paths."""

    def __init__(self, instance: Instance, generator: np.random.Generator) -> None:
        self.instance, self.generator, self.rng = instance, generator, seeded(generator)
        self.roster = swaps.new_roster(instance.true)
        self.paths, self.ledger = new_paths(instance.true), new_ledger(instance.true)

    @property
    def work(self) -> int:
        """All that this thread has done."""
        return int(self.paths.work[0])

    def load(self, lines: Bytes) -> Found:
        self.roster.draft[:] = lines
        return self.current()

    def current(self) -> Found:
        self.paths.work[0] += 3 * self.roster.lines.size
        return Found(
            Score(*swaps.recount(self.instance.true, self.roster)), self.roster.lines.copy()
        )

    def trace(self, lines: Bytes, people: Ints) -> None:
        """Load only these people's lines and states, to be looked at."""
        for person in people.tolist():
            self.roster.draft[person] = lines[person]
            swaps.trace(self.instance.true, self.roster, person)

    def prices(self, people: Ints, days: slice) -> Floats:
        """What each shift would cost in each of these cells, with all else as it is."""
        costs = []
        for person in people.tolist():
            swaps.price_changes(
                self.instance.true, self.roster, self.ledger, self.paths.cost, person
            )
            costs.append(self.paths.cost[days].copy())
        return np.array(costs)

    def reply(self, person: int) -> float:
        """Give the person their best line beside everyone else's. Returns the saving."""
        tables = self.instance.working  # a path's whole numbers cannot hold 1 beside 10⁹
        return swaps.reply(tables, self.roster, self.paths, self.ledger, person, REPLY_SCOPE)

    def swap(self, work: int, begun: float, ended: float) -> None:
        """Anneal over swaps and changes of shifts, between two shares of the way to cold."""
        hot, cold = (self.instance.scale * HOT * (COLD / HOT) ** done for done in (begun, ended))
        swaps.anneal(self.instance.true, self.roster, self.ledger, hot, cold, work, self.rng)
        self.paths.work[0] += work


class Polish:
    """The shift-swap repair of one roster: everyone's best reply, then annealed swaps."""

    def __init__(self, editor: Editor, lines: Bytes) -> None:
        self._editor, self._lines = editor, lines
        self._waiting: list[int] = editor.generator.permutation(len(lines)).tolist()

    def advance(self, work: int, begun: float, ended: float) -> Found:
        """Do about `work`, which takes the repair between these shares of its length."""
        editor, end = self._editor, self._editor.work + work
        editor.load(self._lines)
        while self._waiting:
            editor.reply(self._waiting.pop())
            if editor.work >= end:
                break
        editor.swap(max(end - editor.work, 0), begun, min(ended, 1))
        found = editor.current()
        self._lines = found.lines
        return found
