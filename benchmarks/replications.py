"""The paper's comparisons, with the shipped model. published.csv quotes its Tables 1, 2 and 4."""

import csv
from pathlib import Path

import numpy as np
from plots import panels
from quality import PAPER_SECONDS
from runs import Runs, table, timed

FULL_SEEDS = 30
OURS = {"learned": {}}
AS_PRINTED = {"steps": 1_000, "threads": 1, "preset": "paper"}
PAPER_MODE = "1000 edits"


def published(number):
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row.pop("table") == str(number)]
    return {row.pop("instance"): {name: float(cost) for name, cost in row.items()} for row in rows}


def _refereed(options, name, seeds, seconds):
    seeds = FULL_SEEDS if options.full else seeds
    place = options.shared, options.out, name

    def limit(case):
        return {"time_limit": seconds or PAPER_SECONDS[len(case.problem.customers)]}

    return Runs(*place, OURS, seeds, f"{seconds or 'the paper’s'} s refereed", True, limit)


def _networks(options):
    runs = _refereed(options, "Prins 12", 2, None)
    names = [case.path.stem.removeprefix("coord") for case in runs.cases]
    return runs, [name if name.endswith("b") else f"{name}a" for name in names]


def _wards(options):
    runs = _refereed(options, "Rosters 10–21", 2, 30 if options.full else 3)
    return runs, [case.path.stem.removeprefix("Instance") for case in runs.cases]


def _shops(options):
    return _refereed(options, "Taillard", 1, 10 if options.full else 0.5)


def _beside(title, quoted, ours, known, digits=0):
    """`ours` and `known` are by instance, as `quoted` is."""
    columns = {name: [*row.values(), ours[name], known[name]] for name, row in quoted.items()}
    costs = np.array(list(columns.values()))
    rows = [[name, *(f"{cost:,.{digits}f}" for cost in row)] for name, row in columns.items()]
    gaps = 100 * (costs[:, :-1] / costs[:, -1:] - 1).mean(0)
    rows.append(["Mean gap", *(f"{gap:.2f}%" for gap in gaps), ""])
    table(title, ["", *next(iter(quoted.values())), "rlgdm", "Best known"], rows)


def location_routing(options):
    runs, names = _networks(options)
    means = dict(zip(names, runs.field("learned", "cost").mean(1), strict=True))
    known = dict(zip(names, runs.references(), strict=True))
    _beside("Table 1: mean costs, at the paper's 1.8 s and 4.2 s", published(1), means, known)


def rosters(options):
    runs, names = _wards(options)
    best = dict(zip(names, np.fmin.reduce(runs.field("learned", "cost"), 1), strict=True))
    _beside(
        "Table 2: best costs", published(2), best, dict(zip(names, runs.references(), strict=True))
    )


def shops(options):
    runs, quoted = _shops(options), published(4)
    ours, known = (
        dict(zip(quoted, costs.reshape(len(quoted), -1).mean(1), strict=True))
        for costs in (runs.field("learned", "cost"), runs.references())
    )
    _beside("Table 4: mean makespans", quoted, ours, known, digits=1)


def _deep(options):
    seeds, seconds = (FULL_SEEDS, 4.2) if options.full else (3, 0.5)
    return {
        name: timed(options.shared, options.out, name, OURS, seconds, seeds)
        for name in ("two-echelons-generated", "three-echelons")
    }


def echelons(options):
    """The paper's own instances are not public, so only their shapes are the same."""
    columns = [runs.field("learned", "cost") for runs in _deep(options).values()]
    rows = [
        [f"{100 if row < 6 else 200}, seed {row + 1}"]
        + [f"{costs[row].mean():,.1f} ± {costs[row].std(ddof=1):.1f}" for costs in columns]
        for row in range(12)
    ]
    table(
        "Tables 5 and 6: mean ± standard deviation",
        ["Customers", "10 and 8 sites", "10, 8 and 5"],
        rows,
    )


def feasibility(options):
    """A shop's every edit ends with the left-shift repair, so it has no raw plan to count."""
    usual = {"Prins 12": _networks(options)[0], "Rosters 10–21": _wards(options)[0]} | _deep(
        options
    )
    rows, seeds = [], FULL_SEEDS if options.full else 1
    for name, runs in usual.items():
        place = options.shared, options.out, name
        edited = Runs(*place, OURS, seeds, PAPER_MODE, limit=lambda case: AS_PRINTED)
        raw = [f"{1 - each.field('learned', 'repaired').mean():.0%}" for each in (runs, edited)]
        rows.append([name, *raw, f"{np.isfinite(edited.field('learned', 'cost')).mean():.0%}"])
    headings = ["Instances", "By default", "As printed", "As printed, after repair"]
    table("Table 7: feasible before the last repair", headings, rows)


def sizes(options):
    (networks, names), (wards, numbers) = _networks(options), _wards(options)
    customers = np.array([len(case.problem.customers) for case in networks.cases])
    staff = np.array([len(case.problem.staff) for case in wards.cases])
    groups = [
        *((f"{n} customers", networks, names, 1, customers == n) for n in PAPER_SECONDS),
        ("under 50 staff", wards, numbers, 2, staff < 50),
        ("50 staff or more", wards, numbers, 2, staff >= 50),
    ]
    rows = []
    for label, runs, keys, number, chosen in groups:
        quoted = np.array([list(published(number)[key].values()) for key in keys])[chosen]
        baseline, theirs = quoted[:, :-1].min(1), quoted[:, -1]
        costs = runs.field("learned", "cost")[chosen]
        ours = costs.mean(1) if number == 1 else np.fmin.reduce(costs, 1)
        reached = [
            next((seconds for seconds, _, cost in run.trace if cost <= goal), np.inf)
            for at, goal in zip(np.flatnonzero(chosen), theirs, strict=True)
            for run in runs.runs["learned"][at]
        ]
        steps = runs.field("learned", "steps")[chosen].sum() / 2  # for each thread
        decision = runs.field("learned", "deciding")[chosen].sum() / steps
        gains = [100 * (1 - each / baseline).mean() for each in (theirs, ours)]
        rows.append([label, *gains, np.median(reached), 1e3 * decision])
    headings = [
        "Size",
        "The paper's gain, %",
        "Ours, %",
        "Median seconds to its cost",
        "ms a decision",
    ]
    shown = [[label, *(f"{value:.2f}" for value in values)] for label, *values in rows]
    table("Figs. 2 and 7: gain over the best published baseline, and time", headings, shown)
    titles = "Gain over the best baseline, %", "Seconds to the paper's cost"
    with panels(options.out / "sizes.png", *titles) as (left, right):
        labels, theirs, ours, seconds, _ = zip(*rows, strict=True)
        at = np.arange(len(rows))
        for axes, quoted, own in (
            (left, theirs, ours),
            (right, [*PAPER_SECONDS.values()], seconds),
        ):
            axes.barh(at[: len(quoted)] - 0.2, quoted, 0.4, label="the paper")
            axes.barh(at + 0.2, np.where(np.isinf(own), np.nan, own), 0.4, label="rlgdm")
            axes.set_yticks(at, labels)
            axes.invert_yaxis()
