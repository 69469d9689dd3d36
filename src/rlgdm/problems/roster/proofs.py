"""Proving beside the search, within a share of its work: a lower bound, or why no roster exists."""

import math
from collections.abc import Iterator
from functools import cached_property

from .bounds import cost_step, lagrangian
from .editor import Editor, Found
from .kernels.mixture import Mixture
from .reasons import Diagnosis

SHARE, INFEASIBLE_SHARE = 0.05, 0.3  # of a thread's work


class Prover:
    def __init__(self, editor: Editor) -> None:
        self._editor, self.diagnosis = editor, Diagnosis(editor)
        rewards = any(motif.weight < 0 for motif in editor.instance.rules.motifs)
        self.bound = -math.inf if rewards else 0.0
        self._task: Iterator[None] | None = None
        self._source: Mixture | None = None  # of the last task's multipliers
        self._spent, self._too_wide, self._refuting = 0, False, False

    def advance(self, best: Found, settled: Mixture, most_work: int) -> None:
        editor, infeasible = self._editor, best.score.violation > 0
        if self._refuting and not infeasible:
            self._task, self._source, self._spent = None, None, 0
        if self._task is None and settled is not self._source:
            self._source, self._refuting = settled, infeasible
            self._task = (
                self.diagnosis.examine(best, settled) if infeasible else self._raise_bound(settled)
            )
        end, share = editor.work + most_work, INFEASIBLE_SHARE if infeasible else SHARE
        while self._task and self._spent < share * editor.work and (began := editor.work) < end:
            if next(self._task, StopIteration) is StopIteration:
                self._task = None
            self._spent += editor.work - began

    @cached_property
    def _step(self) -> int:
        return cost_step(self._editor.instance.true)

    def _raise_bound(self, mixture: Mixture) -> Iterator[None]:
        if self._too_wide:
            return
        tables = self._editor.instance.bounding
        bound = yield from lagrangian(self._editor, tables, mixture, mixture.multiplier)
        self._too_wide = bound == -math.inf
        if self._step and not self._too_wide:
            bound = float(math.ceil(bound / self._step) * self._step)
        self.bound = max(self.bound, bound)
