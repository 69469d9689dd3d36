"""Proofs that no roster exists, in the ward's own words. Each search pauses after every path."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import abridged

from .bounds import EVERY_LINE, lagrangian
from .editor import Editor, Found
from .instance import Instance
from .kernels.mixture import Mixture
from .kernels.paths import NO_GUIDE, cheapest_line, new_paths
from .rules import HARD, Charge, Motif, Rules, Tally

PROOF_LANES = 1_000
SET_UP_WORK = 500_000  # about what compiling one person's rules takes
DEAR = 0.25  # of the greatest multiplier: the hard sums that are suspected together
MARGIN = 1e-9  # relative, against rounding
ALONE = frozenset({0})


def _own_hard_rules(rules: Rules, person: int) -> Rules:
    """As a ward of one."""
    charges = (each for each in rules.charges if each.person == person and each.weight == HARD)
    motifs = (each for each in rules.motifs if person in each.people and each.weight == HARD)
    tallies = (each for each in rules.tallies if each.hard and each.people == {person})
    return replace(
        rules,
        previous=[rules.previous[person]],
        leave=[rules.leave[person]],
        charges=[each._replace(person=0) for each in charges],
        motifs=[each._replace(people=ALONE) for each in motifs],
        tallies=[each._replace(people=ALONE) for each in tallies],
    )


def _keeping(rules: Rules, labels: set[str]) -> Rules:
    return replace(
        rules,
        charges=[each for each in rules.charges if each.label in labels],
        motifs=[each for each in rules.motifs if each.label in labels],
        tallies=[each for each in rules.tallies if each.label in labels],
    )


def _is_personal(tally: Tally) -> bool:
    return tally.account != "cover" and len(tally.people) == 1


class Diagnosis:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._instance, self._rules = editor, editor.instance, editor.instance.rules
        self._names = self._rules.names
        self.reasons: tuple[str, ...] = ()
        self._cleared: set[int] = set()  # people whose rules do not clash without prices
        self._blamed: set[int] = set()

    def _add(self, reason: str) -> None:
        self.reasons = tuple(dict.fromkeys([*self.reasons, reason]))

    def examine(self, best: Found, mixture: Mixture) -> Iterator[None]:
        """Whatever no roster can keep, the best one breaks, so only its faults are suspected."""
        editor, sums, terms = self._editor, self._instance.true.sums, self._instance.terms
        editor.load(best.lines)
        total = editor.roster.total.repeat(np.diff(sums.first_term))
        suspects = set(np.flatnonzero(editor.roster.violation).tolist())
        for index in np.flatnonzero(sums.hard & ((total < sums.low) | (total > sums.high))):
            if _is_personal(terms[index]):
                suspects |= terms[index].people
            else:
                self._examine_sum(terms[index])
        priced = slice(len(mixture.multiplier))
        hard = mixture.multiplier * sums.hard[priced]
        owner = np.array([min(t.people) if _is_personal(t) else -1 for t in terms[priced]])
        for person in sorted(suspects - self._blamed):
            yield from self._examine_person(person, hard * (owner == person))
        if not self.reasons:
            yield from self._examine_together(mixture, hard)

    def _amounts(self, tally: Tally) -> Floats:
        """What each shift adds."""
        amount = np.array(self._rules.minutes, float) if tally.unit == "minutes" else 1.0
        return np.isin(np.arange(self._instance.shifts), list(tally.shifts)) * amount

    def _examine_sum(self, tally: Tally) -> None:
        allowed = self._instance.allowed[np.ix_(sorted(tally.people), sorted(tally.days))]
        added, place = self._amounts(tally), f"{tally.label} {self._names.dates(tally.days)}"
        most = np.where(allowed, added, 0).max(2).sum()
        least = np.where(allowed, added, np.inf).min(2).sum()
        if most < tally.low:
            self._add(f"{place} needs {tally.low}, and only {most:.0f} can be had")
        if least > tally.high:
            self._add(f"{place} allows {tally.high}, and {least:.0f} cannot be avoided")

    def _trial_prices(self, multiplier: Floats) -> list[Floats]:
        """Those that name the fewest sums come first."""
        sums = self._instance.true.sums
        dear = multiplier * (np.abs(multiplier) >= DEAR * np.abs(multiplier).max(initial=0))
        level = np.sign(dear) / sums.unit.repeat(np.diff(sums.first_term))[: len(dear)]
        return [level, dear, multiplier] if dear.any() else []

    def _clash(self, rules: Rules, prices: Floats) -> Generator[None, None, bool]:
        """Whether one person's rules leave no line, or none that the priced sums' limits afford."""
        tables = Instance(rules, PROOF_LANES).bounding
        paths, budget = new_paths(tables), 0.0
        paths.cost[:] = tables.cell_cost[0]
        for index in np.flatnonzero(prices):
            tally, price = self._instance.terms[index], prices[index]
            paths.cost[list(tally.days)] += price * self._amounts(tally)
            limit = price * (tally.high if price > 0 else tally.low)
            budget += limit + MARGIN * (abs(limit) + abs(price))
        cost = cheapest_line(tables, paths, 0, NO_GUIDE, EVERY_LINE)
        self._editor.paths.work[0] += paths.work[0] + SET_UP_WORK
        yield
        return cost > budget

    def _examine_person(self, person: int, multiplier: Floats) -> Iterator[None]:
        trials = [np.zeros(0)] * (person not in self._cleared) + self._trial_prices(multiplier)
        self._cleared.add(person)
        rules = _own_hard_rules(self._rules, person)
        records: list[Tally | Motif | Charge] = [*rules.tallies, *rules.motifs, *rules.charges]
        labels = list(dict.fromkeys(record.label for record in records))
        # A sum that makes the search too wide may have no part in the clash.
        wide = ({t.label for t in rules.tallies if t.unit == u} for u in ("weekends", "minutes"))
        for left_out in [set(), *filter(None, wide)]:
            for prices in trials:
                kept = [label for label in labels if label not in left_out]
                if (yield from self._clash(_keeping(rules, set(kept)), prices)):
                    yield from self._blame(person, rules, kept, prices)
                    return

    def _blame(self, person: int, rules: Rules, kept: list[str], prices: Floats) -> Iterator[None]:
        """Drop one rule after another, for as long as the rest still clash."""
        priced = [self._instance.terms[index].label for index in np.flatnonzero(prices)]
        for label in kept[::-1]:
            if label not in priced and (
                yield from self._clash(_keeping(rules, set(kept) - {label}), prices)
            ):
                kept.remove(label)
        named = list(dict.fromkeys(priced + kept))
        clash = f"all of {', '.join(named)}" if len(named) > 2 else " and ".join(named)
        self._blamed.add(person)
        self._add(f"{self._names.staff[person]} cannot keep {clash}")

    def _examine_together(self, mixture: Mixture, multiplier: Floats) -> Iterator[None]:
        """Prices at which even the cheapest lines overspend show that some sums cannot all hold."""
        tables = self._instance.hard_only
        for whole_lines in (False, True):
            for prices in self._trial_prices(multiplier):
                if (yield from lagrangian(self._editor, tables, mixture, prices, whole_lines)) > 0:
                    who = "within their own limits on hours, runs and rest, " * whole_lines
                    self._add(f"{who}the staff cannot meet all of: {self._listed(prices)}")
                    return

    def _listed(self, prices: Floats) -> str:
        days: dict[str, set[int]] = defaultdict(set)
        for index in np.flatnonzero(prices):
            tally = self._instance.terms[index]
            limit = f"at most {tally.high}" if prices[index] > 0 else f"at least {tally.low}"
            whose = f" for {self._names.staff[min(tally.people)]}" if _is_personal(tally) else ""
            days[f"{tally.label}{whose} ({limit})"] |= tally.days
        return "; ".join(
            abridged([f"{k} {self._names.dates(frozenset(v))}" for k, v in days.items()])
        )
