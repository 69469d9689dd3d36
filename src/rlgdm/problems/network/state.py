"""One thread's search of a network: race the sets of depots, then anneal the leader's routes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat
from rlgdm.model.graph import Kind, Level, Traits

from .annealer import Annealer, Found
from .data import NetworkPlan
from .graphs import RoutingGraphs, stack
from .instance import Instance
from .kernels.anneal import TYPICAL_MOVE
from .race import Candidate, Race, Standings, Trial, shortfall
from .sites import SiteSearch

import os
def P(name, default): return float(os.environ.get(name, default))

# Depths are in moves for each customer.
BURST_DEPTH = 60
LINE_DEPTH = P("LINE", 30_000)  # past this, several runs do better than one longer one
RIVALS = 5  # sets on offer for a trial, beside the leader
TIME_VALUE = P("TV", 1.5)  # what a trial must promise, over the shortfall of the run that it shortens
PROPOSAL_GAIN = P("PG", 0.004)  # expected of a second chain over sets, as a share of the cost
SHARING_FROM = P("SH", 0.7)  # the part of the last line after which threads follow the best of them
HOT, COLD = P("HOT", 0.3), P("COLD", 0.06)
VARIANTS = {Kind.PERTURB: 1.4, Kind.INTENSIFY: 0.7}  # factors on temperature and ruin


def temperature(depth: float, position: float) -> float:
    """In legs, at a position from 0 to 1 in a run. A longer run can afford to start hotter."""
    hot = max(HOT * depth**0.3, COLD)
    return float(hot * (COLD / hot) ** min(position, 1))


@dataclass
class Line:
    """A long run on one set, spread over many bursts."""

    sites: Flags
    begins: float  # in progress
    ends: float
    depth: float

    def position(self, progress: float) -> float:
        return (self.begins - progress) / (self.begins - self.ends)


class News(NamedTuple):
    seat: int
    entries: tuple[tuple[Flags, float], ...]  # the sets that this thread proposed, with estimates
    trials: tuple[Trial, ...]
    finalist: Found | None  # the best of its last line


class NetworkState:
    def __init__(self, instance: Instance, seat: Seat) -> None:
        self.instance, self.seat = instance, seat
        self.natural_work = BURST_DEPTH * TYPICAL_MOVE * max(instance.customers, 20)
        self._sites = SiteSearch(instance.market, instance.cheap, seat)
        self._race = Race(instance)
        self._scout, self._main, self._mixer = (Annealer(instance, seat.generator) for _ in range(3))
        self._line: Line | None = None
        self._news = News(seat.index, (), (), None)
        self._heard: dict[int, News] = {}
        self._fruitless = -1  # chains over sets since one found a new best; -1 before the first
        self._progress = 1.0

        self._best = self._scout.repair(instance.start)
        if instance.start is None and not instance.cheap.all():
            self._enter(self._sites.likeliest())
        self._race.keep(self._enter(self._scout.used | instance.cheap), self._best)
        if self._best.score.violation:
            self._enter(np.ones_like(instance.cheap))

    def _enter(self, sites: Flags, estimate: float | None = None) -> Flags:
        if sites not in self._race:
            sites = self._sites.completed(sites)
            entry = sites, self._sites.cost(sites) if estimate is None else estimate
            self._race.enter(*entry)
            self._news = self._news._replace(entries=(*self._news.entries, entry))
        return sites

    def _standings(self) -> Standings:
        used = self._scout.used_by(self._best.links)
        return self._race.standings(self._best, float(self.instance.echelon.opening_cost @ used))

    def _depth(self, work: float) -> float:
        return work / TYPICAL_MOVE / self.instance.customers

    def _trial_work(self, candidate: Candidate, burst: Burst) -> int:
        first = max(min(self.natural_work, burst.run_work / 40), burst.run_work / P("TW", 400))
        longest = candidate.depth / self._depth(1)
        return int(min(max(first, 2 * longest), burst.run_work / 10)) + 1

    # What may be done next

    def observe(self, burst: Burst) -> Observation:
        standings = self._standings()
        cost = self._best.score.cost or 1.0
        remaining = max(burst.progress, 0.01)
        final_gap = shortfall(self._depth(burst.run_work * remaining)) * standings.route_cost / cost
        promise = float(TIME_VALUE * final_gap / remaining**2)
        actions = [Action(Traits(kind, 1, promise=promise)) for kind in (Kind.DENOISE, *VARIANTS)]
        if len(used := np.flatnonzero(self._shown.used)) > 1:
            site = used[burst.step % len(used)]
            actions.append(Action(Traits(Kind.FOCUS, 1, promise=promise), site))
        if not self.instance.cheap.all():
            actions += [self._proposal(burst), *self._trial_actions(standings, burst, cost)]
        advice = int(np.argmax([action.traits.promise for action in actions]))
        return Observation(actions, lambda: self._levels(actions), advice, self._line is not None)

    def _proposal(self, burst: Burst) -> Action:
        work = int(min(self._sites.chain_work, burst.run_work / 10)) + 1
        free = int((~self.instance.cheap).sum())
        gain = PROPOSAL_GAIN * min(free / 25, 1) ** 3 * P("PD", 0.5) ** self._fruitless
        promise = 1.0 if self._fruitless < 0 else min(gain * burst.run_work / work, 1)
        tries = self._fruitless + 1
        return Action(Traits(Kind.PROPOSE, 0, 0, gain, promise, work / burst.work, 0, tries), work)

    def _trial_actions(self, standings: Standings, burst: Burst, cost: float) -> list[Action]:
        candidates, leader = standings.candidates, standings.leader
        upside = standings.upside / cost
        upside[leader] = upside.max()  # a look at the leader tells as much as one at its rival
        if not candidates[leader].found:
            upside[leader] = 1  # its depots may not hold the customers at all
        work = np.array([self._trial_work(each, burst) for each in candidates])
        promise = upside * burst.run_work / work
        # Threads share out the sets, lest all try the same one at once.
        order = np.argsort(-promise, kind="stable")
        mine = [i for i in order if (i + candidates[i].looks) % self.seat.threads == self.seat.index]
        return [
            Action(
                Traits(
                    Kind.SWITCH,
                    gain=standings.gain[index] / cost,
                    doubt=standings.doubt[index] / cost,
                    promise=min(promise[index], 0.5),
                    effort=work[index] / burst.work,
                    prior=float(self._sites.prior[candidates[index].sites].mean()),
                    tries=candidates[index].looks,
                ),
                (candidates[index], int(work[index])),
            )
            for index in mine[:RIVALS] or [leader]
        ]

    @property
    def _shown(self) -> Annealer:
        return self._main if self._line else self._scout

    @cached_property
    def _graphs(self) -> RoutingGraphs:
        return RoutingGraphs(self.instance)

    def _levels(self, actions: list[Action]) -> list[Level]:
        sites = np.tile(self._shown.used, (len(actions), 1))
        for row, action in zip(sites, actions, strict=True):
            if action.traits.kind == Kind.SWITCH:
                row ^= action.move[0].sites
            elif action.traits.kind == Kind.FOCUS:
                row[:] = np.arange(len(row)) == action.move
        customers = sites[:, self._shown.homes]
        return stack(self._sites.graphs, self._graphs, self._shown, sites, customers)

    # Doing it

    def apply(self, action: Action, burst: Burst) -> None:
        if action.traits.kind == Kind.PROPOSE:
            self._propose(burst, action.move)
        elif action.traits.kind == Kind.SWITCH:
            self._try(*action.move, burst)
        else:
            self._denoise(burst, VARIANTS.get(action.traits.kind, 1.0), action.move)

    def _propose(self, burst: Burst, work: int) -> None:
        before = self._standings().candidates[0].estimate
        self._sites.chain(self._sites.drawn(), burst, work)
        shortlist = self._sites.shortlist()
        for sites, estimate in shortlist:
            self._enter(sites, estimate)
        self._fruitless = 0 if shortlist[0][1] < before * (1 - 1e-9) else self._fruitless + 1

    def _try(self, candidate: Candidate, work: int, burst: Burst) -> None:
        scout, depth = self._scout, self._depth(work)
        scout.begin(candidate.sites, candidate.found.links if candidate.found else None)
        done = 0
        for size, _ in burst.slices(work):
            hot, cold = (temperature(depth, each / work) for each in (done, done + size))
            scout.anneal(hot, cold, size)
            done += size
        hope = scout.score.cost
        for _ in range(8):  # prices are still rising: give them a moment
            if scout.score.violation:
                for size, _ in burst.slices(work // 8 + 1):
                    scout.anneal(COLD, COLD, size)
        self._report(scout, candidate.sites, depth, hope)

    def _report(self, annealer: Annealer, sites: Flags, depth: float, hope: float) -> None:
        """`hope` is the cost at which the run ended, though it may have overloaded a depot."""
        found = annealer.best()
        hope = min(hope, found.score.cost)
        spread = 0.005 * hope if found.score.violation else (found.score.cost - hope) / 2
        trial = Trial(sites, depth, hope + spread, spread, found)
        self._race.record(trial)
        self._news = self._news._replace(trials=(*self._news.trials, trial))
        self._keep(found)

    def _keep(self, found: Found) -> None:
        self._best = self._mixer.merged(self._best, found)

    def _current_line(self, burst: Burst) -> Line:
        """The line under way, or a new one if it is over or its set has lost the lead early."""
        line = self._line
        if line and (position := line.position(burst.progress)) >= 1:
            self._report(self._main, line.sites, line.depth, self._main.score.cost)
        standings = self._standings()
        close = standings.close()
        if line and position < 1 and (position > 0.4 or any(each is self._race[line.sites] for each in close)):
            return line
        leader = close[self.seat.index % min(len(close), (self.seat.threads + 3) // 2)]
        depth = self._depth(burst.run_work * burst.progress)
        lines = min(math.ceil(depth / LINE_DEPTH), int(burst.run_work * burst.progress / burst.work / 4))
        lines = max(lines, 1)
        self._line = Line(leader.sites, burst.progress, burst.progress * (1 - 1 / lines), depth / lines)
        self._main.begin(leader.sites, leader.found.links if leader.found else None)
        return self._line

    def _denoise(self, burst: Burst, factor: float, focus: int | None) -> None:
        if not burst.progress:
            return
        line, main = self._current_line(burst), self._main
        seeds = np.flatnonzero(main.homes == focus).astype(np.uint32)
        record = main.record
        for size, progress in burst.slices(burst.work):
            self._progress = progress
            ahead = progress - size / burst.run_work
            hot, cold = (factor * temperature(line.depth, line.position(p)) for p in (progress, ahead))
            main.anneal(hot, cold, size, factor**0.5, seeds if len(seeds) else None)
        if main.record < record or self._best.score.violation:
            found = main.best()
            self._race.keep(line.sites, found)
            self._keep(found)
            if not line.ends and not found.score.violation:
                own = self._news.finalist
                self._news = self._news._replace(finalist=self._mixer.merged(own or found, found))

    # Other threads, and the end

    def offer(self) -> Offer:
        return Offer(self._best.score, self._best.links, self._news)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            news: News = offer.news
            heard = self._heard.get(news.seat, News(news.seat, (), (), None))
            for entry in news.entries[len(heard.entries) :]:
                self._race.enter(*entry)
        for offer in offers:
            news = offer.news
            heard = self._heard.get(news.seat, News(news.seat, (), (), None))
            for trial in news.trials[len(heard.trials) :]:
                self._enter(trial.sites)
                self._race.record(trial)
            self._heard[news.seat] = news
            self._follow(news.finalist, SHARING_FROM)
        if offers:
            self._keep(min((Found(each.score, each.plan) for each in offers), key=lambda each: each.score))
        self._follow(self._best, 0.95)

    def _follow(self, found: Found | None, position: float) -> None:
        """Late in the last line, leave it for a better plan."""
        line, own = self._line, self._news.finalist
        if not line or line.ends or line.position(self._progress) < position:
            return
        if found and not found.score.violation and (found := self._mixer.merged(own or found, found)) is not own:
            used = self._main.used_by(found.links)
            if (used & ~line.sites).any():
                line.sites = self._enter(used | self.instance.cheap)
                self._main.begin(line.sites, found.links)
            self._main.load(found.links)
            self._news = self._news._replace(finalist=found)

    def repair(self) -> NetworkPlan:
        if self._best.score.violation:
            self._keep(self._scout.repair(self._best.links))
        return self.instance.plan_of(self._best.links)
