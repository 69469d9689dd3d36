"""Each kernel beside a slow, obvious version, on tiny wards with every rule."""

import math
from dataclasses import replace
from functools import cache
from itertools import islice, product

import numpy as np
import pytest
from tiny_wards import tiny_ward

from rlgdm import Ward
from rlgdm.problems.roster.check import Audit
from rlgdm.problems.roster.editor import Editor
from rlgdm.problems.roster.instance import Instance
from rlgdm.problems.roster.kernels import swaps
from rlgdm.problems.roster.kernels.mixture import LINES, mix_in
from rlgdm.problems.roster.kernels.paths import (
    MOST_LANES,
    NO_GUIDE,
    STRICT,
    UNREACHED,
    Scope,
    cheapest_line,
    new_paths,
)
from rlgdm.problems.roster.relaxation import Relaxation, Temper
from rlgdm.problems.roster.rules import HARD
from rlgdm.problems.roster.shorthand import rules_of

SEEDS = range(40)
MOST_LINES = 750  # for each person, where all are tried
EVERYTHING = Scope(width=math.inf, breadth=2**16, lanes=MOST_LANES, strictness=STRICT)


@cache
def compiled(seed):
    """With few lanes, as a large ward has, more sums are priced and more minutes rounded."""
    ward = tiny_ward(seed)
    return ward, Instance(rules_of(ward), lanes=4 if seed % 2 else None)


def random_lines(instance, generator):
    """Of shifts that are allowed, with more days off in some rosters than in others."""
    liking = generator.random(instance.allowed.shape) + 1
    liking[..., 0] += generator.random() / 2
    return (liking * instance.allowed).argmax(2).astype(np.uint8)


def loaded(seed):
    generator, instance = np.random.default_rng(seed), compiled(seed)[1]
    editor = Editor(instance, generator)
    editor.load(random_lines(instance, generator))
    return instance, editor, generator


def terms_of(instance, index):
    return instance.terms[slice(*instance.true.sums.first_term[index : index + 2])]


def endings(rules, person, line):
    """For each day, the motifs that end on it."""
    leave = rules.leave[person]
    shifts = dict(enumerate(rules.previous[person], -len(rules.previous[person])))
    shifts |= {day: s or rules.names.leave * (day in leave) for day, s in enumerate(line)}
    for end in range(1, rules.days + 1):
        yield [
            motif
            for motif in rules.motifs
            if person in motif.people
            and (motif.starts is None or end - len(motif.steps) in motif.starts)
            and all(
                shifts.get(day) in step
                for day, step in enumerate(motif.steps, end - len(motif.steps))
            )
        ]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_automaton_finds_what_a_direct_search_does(seed):
    instance, generator = compiled(seed)[1], np.random.default_rng(seed)
    rules, automata = instance.rules, instance.true.automata
    for _ in range(10):
        for person, line in enumerate(random_lines(instance, generator).tolist()):
            state = int(automata.first[person])
            for day, motifs in enumerate(endings(rules, person, line)):
                step = automata.table[person, day] + line[day] * automata.states[person] + state
                state = int(automata.after[step])
                weights, excused = (
                    [each.weight for each in motifs],
                    rules.excused_length(person, day),
                )
                held = (each.weight == HARD and len(each.steps) < excused for each in motifs)
                assert automata.broken[step] == any(held)
                assert abs(automata.cost[step] - sum(w for w in weights if w < HARD)) < 1e-6
                assert (state < automata.rested[person]) == (line[day] == 0)


@cache
def legal_lines(seed, person):
    """Each line that keeps the patterns and sums that a path can follow, and their cost."""
    ward, instance = compiled(seed)
    rules, tracked = instance.rules, instance.true.tracked
    tallies = [
        term
        for track in range(tracked.known[person])
        for term in terms_of(instance, tracked.sum[person, track])
        if term.hard or track < tracked.always[person]
    ]
    motifs = [each._replace(people={person}) for each in rules.motifs if person in each.people]
    own, found = replace(rules, charges=[], motifs=motifs, tallies=tallies), {}
    for line in product(*(np.flatnonzero(day).tolist() for day in instance.allowed[person])):
        audit = Audit(ward, own, [list(line)] * instance.staff)
        if not audit.violations:
            found[line] = sum(audit.costs().values())
    return found


def is_rounded(tracked, person):
    return (tracked.lanes[person] * tracked.grain[person, :, None] != tracked.amount[person]).any()


def people_with_few_lines():
    """Each with the seed of their ward."""
    for seed in range(1_000):
        instance = compiled(seed)[1]
        for person in np.flatnonzero(instance.allowed.sum(2).prod(1) <= MOST_LINES).tolist():
            yield seed, person


def searches(rounded, people):
    """At random prices: what a path costs, its line, all legal lines' costs, and its precision."""
    suited = (
        (seed, person)
        for seed, person in people_with_few_lines()
        if is_rounded(compiled(seed)[1].true.tracked, person) == rounded
    )
    for seed, person in islice(suited, people):
        tables, generator = compiled(seed)[1].bounding, np.random.default_rng(seed)
        paths, automata = new_paths(tables), tables.automata
        days = len(paths.line)
        for _ in range(3):
            prices = generator.uniform(-20, 20, paths.cost.shape)
            paths.cost[:] = np.where(tables.cell_cost[person] < math.inf, prices, math.inf)
            cost, rows = cheapest_line(tables, paths, person, NO_GUIDE, EVERYTHING), prices.tolist()
            costs = {
                line: own + sum(row[shift] for row, shift in zip(rows, line, strict=True))
                for line, own in legal_lines(seed, person).items()
            }
            grain = days * (40 + automata.most[person] - automata.least[person]) / (UNREACHED / 2)
            yield cost, tuple(paths.line.tolist()), costs, 2 * days * grain + 1e-5


@pytest.fixture(scope="module")
def exact_searches():
    return list(searches(rounded=False, people=120))


def test_the_cheapest_line_is_the_cheapest_of_all_legal_lines(exact_searches):
    solvable = [search for search in exact_searches if search[2]]
    assert len(solvable) > 200
    for cost, line, costs, precision in solvable:
        least = min(costs.values())
        assert least - precision <= cost <= least + 1e-5
        assert costs[line] <= least + precision


def test_a_search_with_no_legal_line_proves_it(exact_searches):
    assert {cost for cost, _, costs, _ in exact_searches if not costs} == {math.inf}


def test_rounded_minutes_never_cost_a_path_above_the_cheapest_line():
    found = list(searches(rounded=True, people=25))
    assert sum(math.isfinite(cost) for cost, *_ in found) > 50
    for cost, _, costs, _ in found:
        assert cost <= min(costs.values(), default=math.inf) + 1e-5


@pytest.mark.parametrize(("max_minutes", "expected"), [(1439, math.inf), (1440, 3)])
def test_limits_that_clash_only_together_leave_no_line(max_minutes, expected):
    """Day 2 starts a run of three, or is part of one."""
    person = {"id": "A", "min_run": 3, "max_minutes": max_minutes, "previous": [None]}
    document = {"days": 7, "shifts": [{"id": "D", "minutes": 480}], "staff": [person]}
    ward = Ward.from_dict(document | {"pins": [{"person": "A", "dates": 2, "shift": "D"}]})
    tables = Instance(rules_of(ward)).true
    paths = new_paths(tables)
    paths.cost[:] = tables.cell_cost[0] + [0, 1]
    assert cheapest_line(tables, paths, 0, NO_GUIDE, EVERYTHING) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_recount_agrees_with_the_checker(seed):
    instance, editor, generator = loaded(seed)
    for attempt in range(12):
        editor.load(random_lines(instance, generator))
        if attempt % 2:  # random lines are seldom legal
            editor.swap(10_000, 0, 1)
        violation, cost = swaps.recount(instance.true, editor.roster)
        audit = Audit(compiled(seed)[0], instance.rules, editor.roster.lines.tolist())
        assert (violation > 0) == bool(audit.violations)
        assert cost == pytest.approx(sum(audit.costs().values()), rel=1e-12, abs=1e-5)


def afresh(tables, lines):
    """A newly counted roster, and its penalised cost."""
    roster = swaps.new_roster(tables)
    roster.draft[:] = lines
    violation, cost = swaps.recount(tables, roster)
    return roster, cost + tables.penalty * violation


def kept_state(roster):
    return [array.tolist() for array in (roster.lines, roster.draft, roster.state, roster.total)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_weighed_edit_adds_what_a_recount_says_and_is_kept_or_undone_whole(seed):
    instance, editor, generator = loaded(seed)
    tables, roster = instance.true, editor.roster
    for tolerated in [math.inf, 0.0] * 15:
        one, other = generator.integers(instance.staff, size=2).tolist()
        first, end = sorted(generator.choice(instance.days + 1, 2, replace=False).tolist())
        cells = np.s_[[one, other], first:end]
        roster.draft[cells] = random_lines(instance, generator)[cells]
        (old, before), (new, after) = afresh(tables, roster.lines), afresh(tables, roster.draft)
        rise = swaps.weigh(tables, roster, editor.ledger, one, other, first, end, tolerated)
        assert kept_state(roster) == kept_state(new if rise <= tolerated else old)
        if rise <= tolerated:  # the weighing of a hopeless edit stops early
            assert abs(after - before - rise) <= 1e-6 + 1e-12 * max(abs(before), abs(after))


@pytest.mark.parametrize("seed", SEEDS)
def test_annealing_keeps_totals_and_states_equal_to_a_recount(seed):
    instance, editor, _ = loaded(seed)
    tables, roster = instance.true, editor.roster
    for heat in (tables.penalty, instance.scale, instance.scale / 100):
        swaps.anneal(tables, roster, editor.ledger, heat, heat / 2, 20_000, editor.rng)
        fresh, cost = afresh(tables, roster.lines)
        assert kept_state(roster) == kept_state(fresh)
        assert cost < math.inf


def assert_weights_imply_the_rest(instance, mixture):
    assert mixture.weight.min() >= -1e-12
    assert mixture.weight.sum(1) == pytest.approx(1)
    taken = mixture.lines[..., None] == np.arange(instance.shifts)
    share = np.einsum("pl,plds->pds", mixture.weight, taken)
    np.testing.assert_allclose(mixture.share, share, atol=1e-4)
    for index, total in enumerate(mixture.total):
        tally = terms_of(instance, index)[0]
        amounts = share * (instance.rules.minutes if tally.unit == "minutes" else 1)
        cells = np.ix_(list(tally.people), list(tally.days), list(tally.shifts))
        assert abs(total - amounts[cells].sum()) < 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_sweeps_keep_totals_and_shares_equal_to_what_the_weights_imply(seed):
    instance, editor, _ = loaded(seed)
    relaxation = Relaxation(editor)
    for hardness in (0.0, 0.01, 1.0):
        relaxation.sweep(30_000, hardness, Temper(), wide=True)
        assert_weights_imply_the_rest(instance, relaxation.mixture)


def test_a_full_mixture_keeps_its_totals_and_shares_as_lines_are_replaced():
    ward, generator = tiny_ward(0), np.random.default_rng(0)
    instance = Instance(rules_of(ward))
    mixture = Relaxation(Editor(instance, generator)).mixture
    for _ in range(4 * LINES):
        for person, line in enumerate(random_lines(instance, generator)):
            mix_in(instance.working, mixture, person, line, 0.1)
    assert mixture.held.max() == LINES
    assert_weights_imply_the_rest(instance, mixture)
