"""What can be proven beside the search: a lower bound, or why no roster exists."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from rlgdm.errors import abridged

from .bounds import EVERY_LINE, cost_step, lagrangian
from .editor import Editor, Found
from .instance import Instance
from .kernels.mixture import Mixture
from .kernels.paths import NO_GUIDE, cheapest_line, new_paths
from .rules import HARD, Charge, Motif, Rules, Tally

SHARE, INFEASIBLE_SHARE = 0.05, 0.4  # of a thread's work
PROOF_LANES = 1_000
COMPILING_WORK = 500_000  # about what one person's set-up takes
DEAR = 0.25  # of the greatest multiplier: the hard sums that are suspected together
ALONE = frozenset({0})


def _own_hard_rules(rules: Rules, person: int) -> Rules:
    """As a ward of one."""
    return replace(
        rules,
        previous=[rules.previous[person]],
        leave=[rules.leave[person]],
        charges=[
            c._replace(person=0) for c in rules.charges if c.person == person and c.weight == HARD
        ],
        motifs=[
            m._replace(people=ALONE)
            for m in rules.motifs
            if person in m.people and m.weight == HARD
        ],
        tallies=[
            t._replace(people=ALONE) for t in rules.tallies if t.hard and t.people == {person}
        ],
    )


def _keeping(rules: Rules, labels: set[str]) -> Rules:
    return replace(
        rules,
        charges=[each for each in rules.charges if each.label in labels],
        motifs=[each for each in rules.motifs if each.label in labels],
        tallies=[each for each in rules.tallies if each.label in labels],
    )


class Prover:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._instance, self._rules = editor, editor.instance, editor.instance.rules
        rewards = any(motif.weight < 0 for motif in self._rules.motifs)
        self.bound = -math.inf if rewards else 0.0
        self.reasons: tuple[str, ...] = ()
        self._task: Iterator[None] | None = None
        self._source: Mixture | None = None  # of the last task's multipliers
        self._spent, self._too_wide = 0, False
        self._examined: set[int] = set()  # people

    def advance(self, best: Found, settled: Mixture, most_work: int) -> None:
        """Go on with a proof, if that keeps within its share of the work."""
        editor, infeasible = self._editor, best.score.violation > 0
        if self._task is None and settled is not self._source:
            self._source = settled
            self._task = self._refute(best, settled) if infeasible else self._raise_bound(settled)
        end = editor.work + most_work
        share = INFEASIBLE_SHARE if infeasible else SHARE
        while self._task and self._spent < share * editor.work and (began := editor.work) < end:
            if next(self._task, StopIteration) is StopIteration:
                self._task = None
            self._spent += editor.work - began

    @cached_property
    def _step(self) -> int:
        return cost_step(self._instance.true)

    def _raise_bound(self, mixture: Mixture) -> Iterator[None]:
        if self._too_wide:
            return
        tables = self._instance.bounding
        bound = yield from lagrangian(self._editor, tables, mixture, mixture.multiplier)
        self._too_wide = bound == -math.inf
        if self._step and not self._too_wide:
            bound = float(math.ceil(bound / self._step) * self._step)
        self.bound = max(self.bound, bound)

    def _add(self, reason: str) -> None:
        self.reasons = tuple(dict.fromkeys([*self.reasons, reason]))

    def _refute(self, best: Found, mixture: Mixture) -> Iterator[None]:
        """Whatever no roster can keep, the best one breaks, so only its faults are examined."""
        editor, sums, terms = self._editor, self._instance.true.sums, self._instance.terms
        editor.load(best.lines)
        total = editor.roster.total.repeat(np.diff(sums.first_term))
        broken = np.flatnonzero(sums.hard & ((total < sums.low) | (total > sums.high)))
        suspects = {*np.flatnonzero(editor.roster.violation).tolist()}
        for tally in (terms[index] for index in broken):
            if tally.account == "cover" or len(tally.people) != 1:
                self._examine_sum(tally)
            elif len(tally.people) == 1:
                suspects |= tally.people
        for person in sorted(suspects - self._examined):
            self._examined.add(person)
            yield from self._examine_person(person)
        if not self.reasons:
            yield from self._examine_dear_sums(mixture)

    def _place(self, tally: Tally) -> str:
        own = tally.account != "cover" and len(tally.people) == 1
        whose = f" for {self._rules.names.staff[min(tally.people)]}" if own else ""
        return f"{tally.label}{whose} {self._rules.names.dates(tally.days)}"

    def _examine_sum(self, tally: Tally) -> None:
        allowed = self._instance.allowed[np.ix_(sorted(tally.people), sorted(tally.days))]
        amount = np.array(self._rules.minutes) if tally.unit == "minutes" else 1
        added = np.isin(np.arange(allowed.shape[2]), list(tally.shifts)) * amount
        most = np.where(allowed, added, 0).max(2, initial=0).sum()
        least = np.where(allowed, added, added.max()).min(2, initial=added.max()).sum()
        if most < tally.low:
            self._add(f"{self._place(tally)} needs {tally.low}, and only {most} can be had")
        if least > tally.high:
            self._add(f"{self._place(tally)} allows {tally.high}, and {least} cannot be avoided")

    def _clash(self, rules: Rules, labels: set[str]) -> Generator[None, None, bool]:
        """Whether these rules of one person provably leave no line."""
        tables = Instance(_keeping(rules, labels), PROOF_LANES).bounding
        paths = new_paths(tables)
        paths.cost[:] = tables.cell_cost[0]
        cost = cheapest_line(tables, paths, 0, NO_GUIDE, EVERY_LINE)
        self._editor.paths.work[0] += paths.work[0] + COMPILING_WORK
        yield
        return cost == math.inf

    def _examine_person(self, person: int) -> Iterator[None]:
        """Drop one rule after another, for as long as the rest still clash."""
        rules = _own_hard_rules(self._rules, person)
        records: list[Tally | Motif | Charge] = [*rules.tallies, *rules.motifs, *rules.charges]
        labels = list(dict.fromkeys(record.label for record in records))
        # A sum that makes the search too wide may have no part in the clash.
        sums = [
            {t.label for t in rules.tallies if t.unit == unit} for unit in ("weekends", "minutes")
        ]
        for left_out in [set(), *filter(None, sums)]:
            if (yield from self._clash(rules, kept := set(labels) - left_out)):
                break
        else:
            return
        for label in reversed(labels):
            if label in kept and (yield from self._clash(rules, kept - {label})):
                kept.remove(label)
        named = [label for label in labels if label in kept]
        clash = "all of " * (len(named) > 2) + (", " if len(named) > 2 else " and ").join(named)
        self._add(f"{self._rules.names.staff[person]} cannot keep {clash}")

    def _examine_dear_sums(self, mixture: Mixture) -> Iterator[None]:
        """Prices at which even the cheapest lines overspend show that some sums cannot all hold."""
        tables, editor = self._instance.hard_only, self._editor
        hard = mixture.multiplier * tables.sums.hard[: len(mixture.multiplier)]
        dear = hard * (np.abs(hard) >= DEAR * np.abs(hard).max(initial=0))
        level = (
            np.sign(dear) / tables.sums.unit.repeat(np.diff(tables.sums.first_term))[: len(dear)]
        )
        for whole_lines in (False, True) if dear.any() else ():
            for prices in (level, dear, hard):
                if (yield from lagrangian(editor, tables, mixture, prices, whole_lines)) > 0:
                    sums = [self._place(self._instance.terms[i]) for i in np.flatnonzero(prices)]
                    who = "within their own rules, " * whole_lines
                    self._add(f"{who}the staff cannot meet all of: {'; '.join(abridged(sums))}")
                    return
