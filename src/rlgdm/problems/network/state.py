"""One thread's search of a network: race the sets of depots, then anneal the leader's routes."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat
from rlgdm.model.graph import Kind, Level
from rlgdm.records import Record

from .actions import NOISE_FACTORS, line_actions, proposal_action, touched_sites, trial_actions
from .alternatives import alternatives
from .annealer import Annealer, Found
from .graphs import RoutingGraphs, routing_graphs, stack
from .instance import Instance
from .plan import NetworkPlan
from .race import Race, Standings, Trial
from .runs import ROAM, Line, outcome, run_trial, temperature
from .sites import SiteSearch

ENCODED = 1_000  # customers at most
BURST_DEPTH = 60
LINE_DEPTH = 5_000  # past this, several lines did no worse than one longer one
TIMED_DEPTH = 4  # for each visit: time windows trap a line, so small networks want many short ones
LINE_GROWTH = 0.1  # but a line may take this share of the work so far
LINE_BURSTS = 4  # at least

# Positions in a line, from 0 to 1.
COMMITTED = 0.4  # it goes on even if its set loses the lead
FOLLOW_LINES = 0.7  # the last one takes up whatever other threads' last lines do better
FOLLOW_BEST = 0.95  # and whatever the best plan of all does better


class News(NamedTuple):
    seat: int
    entries: tuple[tuple[Flags, float], ...] = ()  # the sets that it proposed, with estimates
    trials: tuple[Trial, ...] = ()
    finalist: Found | None = None  # the best of its last line


class NetworkState:
    def __init__(self, instance: Instance, seat: Seat) -> None:
        self.instance, self.seat = instance, seat
        self.natural_work = BURST_DEPTH * instance.sweep_work * math.ceil(20 / instance.visits)
        self._search = SiteSearch(instance.estimate, instance.cheap, seat)
        self._race = Race(instance)
        self._scout, self._main, self._mixer = (
            Annealer(instance, seat.generator) for _ in range(3)
        )
        self._line: Line | None = None
        self._line_depth = LINE_DEPTH
        if instance.network.has_time_rules:
            self._line_depth = min(TIMED_DEPTH * instance.visits, LINE_DEPTH)
        self._position = 0.0
        self._proposals = 0
        self._news = News(seat.index)
        self._heard: dict[int, News] = {}

        self._best = self._scout.repair(instance.start)
        self._race.keep(self._enter(self._scout.used), self._best)
        self._enter(self._search.likeliest())
        if self._best.score.violation:
            self._enter(np.ones_like(instance.cheap))

    def _enter(self, sites: Flags, estimate: float | None = None) -> Flags:
        """Make a candidate of `sites`, with the cheap ones and any more that demand needs."""
        sites = self._search.completed(sites)
        if sites not in self._race:
            entry = sites, self._search.cost(sites) if estimate is None else estimate
            self._race.enter(*entry)
            self._news = self._news._replace(entries=(*self._news.entries, entry))
        return sites

    def _standings(self) -> Standings:
        opening = self.instance.layout.opening_cost @ self.instance.used_by(self._best.links)
        return self._race.standings(self._best, float(opening) + self.instance.sunk_cost)

    @property
    def _shown(self) -> Annealer:
        return self._main if self._line else self._scout

    @cached_property
    def _graphs(self) -> list[RoutingGraphs]:
        return routing_graphs(self.instance, ENCODED)

    def observe(self, burst: Burst) -> Observation:
        instance, standings, cost = self.instance, self._standings(), self._best.score.cost or 1.0
        actions = line_actions(instance, standings, cost, burst)
        if not instance.cheap.all():
            actions.append(proposal_action(instance, self._search, self._proposals, burst))
            actions += trial_actions(instance, standings, self._search, cost, self.seat, burst)
        advice = int(np.argmax([action.traits.promise for action in actions]))
        return Observation(actions, lambda: self._levels(actions), advice, self._line is not None)

    def _levels(self, actions: list[Action]) -> list[Level]:
        shown, sites = self._shown, touched_sites(actions, self._shown.used)
        return stack(self._search.graphs, self._graphs, shown, sites, shown.beneath(sites))

    def apply(self, action: Action, burst: Burst) -> None:
        if action.traits.kind == Kind.PROPOSE:
            self._propose(action.move, burst)
        elif action.traits.kind == Kind.SWITCH:
            sites, work = action.move
            self._record(run_trial(self._scout, sites, work, burst))
        elif burst.progress:
            self._denoise(NOISE_FACTORS[action.traits.kind], burst)

    def _propose(self, work: int, burst: Burst) -> None:
        before = self._standings().candidates[0].estimate
        self._search.chain(self._search.drawn(), burst, work)
        self._search.widen()
        shortlist = self._search.shortlist()
        for sites, estimate in shortlist:
            self._enter(sites, estimate)
        self._proposals = 1 if shortlist[0][1] < before * (1 - 1e-9) else self._proposals + 1

    def _record(self, trial: Trial) -> None:
        self._race.record(trial)
        self._news = self._news._replace(trials=(*self._news.trials, trial))
        self._keep(trial.found)

    def _keep(self, found: Found) -> None:
        self._best = self._mixer.merged(self._best, found)

    def _current_line(self, burst: Burst) -> Line:
        """The line under way, or a new one if it is over or its set has lost the lead early."""
        if line := self._line:
            position, candidate = line.position(burst.progress), self._race[line.sites]
            if position >= 1:
                self._record(outcome(self._main, line.sites, line.depth, self._main.score.cost))
            elif position > COMMITTED or candidate in self._standings().close():
                return line
        close = self._standings().close()
        chosen = close[self.seat.index % min(len(close), self.seat.threads // 2 + 1)]
        work = burst.run_work * burst.progress
        depth = work / self.instance.sweep_work
        longest = max(
            self._line_depth, LINE_GROWTH * (burst.run_work - work) / self.instance.sweep_work
        )
        lines = max(min(math.ceil(depth / longest), int(work / burst.work / LINE_BURSTS)), 1)
        self._line = Line(
            chosen.sites, burst.progress, burst.progress * (1 - 1 / lines), depth / lines
        )
        self._position = 0.0
        warm = chosen.found if self._line.is_last else None
        sites = chosen.sites
        if chosen.found and not self.instance.plain:  # its trials may have roamed
            used = self.instance.used_by(chosen.found.links)
            sites = self._search.completed(used) | used
        self._main.begin(sites, warm.links if warm else None)
        return self._line

    def _denoise(self, factor: float, burst: Burst) -> None:
        line, main = self._current_line(burst), self._main
        record = main.record
        for size, progress in burst.slices(burst.work):
            self._position = line.position(progress - size / burst.run_work)
            if (self._position > ROAM and main.record < math.inf) or self._best.score.violation:
                main.roam()
            span = line.position(progress), self._position
            hot, cold = (factor * temperature(line.depth, position) for position in span)
            main.anneal(hot, cold, size, factor**0.5)
        if main.record < record or self._best.score.violation:
            found = main.best()
            self._race.keep(line.sites, found)
            self._keep(found)
            if line.is_last:
                self._improve_finalist(found)

    def _improve_finalist(self, found: Found) -> bool:
        own = self._news.finalist
        if not found.score.violation:
            self._news = self._news._replace(finalist=self._mixer.merged(own or found, found))
        return self._news.finalist is not own

    def offer(self) -> Offer:
        return Offer(self._best.score, self._best.links, self._news, others=self._alternatives)

    def _alternatives(self) -> list[Record]:
        chosen = self._search.completed(self.instance.used_by(self._best.links))
        return alternatives(self.instance, self._standings(), self._best, self._search.cost(chosen))

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            news: News = offer.news
            heard = self._heard.get(news.seat, News(news.seat))
            for entry in news.entries[len(heard.entries) :]:
                self._race.enter(*entry)
            for trial in news.trials[len(heard.trials) :]:
                self._enter(trial.sites)  # a third thread may have proposed it
                self._race.record(trial)
            if news.finalist:
                self._follow(news.finalist, FOLLOW_LINES)
            self._heard[news.seat] = news
        if offers:
            best = min(offers, key=lambda offer: offer.score)
            self._keep(Found(best.score, best.plan))
        self._follow(self._best, FOLLOW_BEST)

    def _follow(self, found: Found, position: float) -> None:
        """Late in the last line, go on from a better plan."""
        line = self._line
        if not line or not line.is_last or self._position < position:
            return
        if self._improve_finalist(found) and (finalist := self._news.finalist):
            used = self.instance.used_by(finalist.links)
            if (used & ~line.sites).any():
                line.sites = self._enter(used)
                self._main.begin(line.sites, finalist.links)
            self._main.load(finalist.links)

    def repair(self) -> NetworkPlan:
        if self._best.score.violation:
            self._keep(self._scout.repair(self._best.links))
        return self.instance.plan_of(self._best.links)
