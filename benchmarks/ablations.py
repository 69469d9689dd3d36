"""The paper's ablations and two controls, on models that are trained alike."""

import json
from pathlib import Path

import numpy as np
from plots import panels
from replications import AS_PRINTED, FULL_SEEDS, PAPER_MODE
from runs import Runs, table, timed
from variants import VARIANTS, folder_of, trained

import rlgdm
from rlgdm.measuring import paired

BASE = "composed"
# By course: the instances, the seconds and the seeds. At full scale, ten times the seconds.
TRIALS = (("Prins 12", 0.25, 3), ("Rosters 10–21", 1, 1), ("Taillard/8", 0.25, 2))
SHIPPED = Path(rlgdm.__file__).parent / "model" / "shipped"


def _contenders(options, names):
    return {
        name: {"model": each} for name, each in trained(options.out, names, options.full).items()
    }


def _trials(options, contenders, courses):
    for name, seconds, seeds in TRIALS[:courses]:
        limits = (10 * seconds, FULL_SEEDS) if options.full else (seconds, seeds)
        runs = timed(options.shared, options.out, name, contenders, *limits)
        yield f"{name}, {limits[0]:g} s", runs


def _edited(options, contenders, name):
    seeds = FULL_SEEDS if options.full else 1
    place = options.shared, options.out, name
    return Runs(*place, contenders, seeds, PAPER_MODE, limit=lambda case: AS_PRINTED)


def _column(runs, base):
    """The base's mean gap, and the others' above it."""
    gaps = runs.gaps()
    if len(gaps[base]) < 2:
        return [
            f"{runs.lost(name)} of {runs.field(name, 'cost').size} have no plan" for name in gaps
        ]
    return [
        (f"{own.mean():.3f}%" if name == base else str(paired(own - gaps[base])))
        + f"; {runs.lost(name)} without a plan" * bool(runs.lost(name))
        for name, own in gaps.items()
    ]


def _show(title, measured, base=BASE):
    columns = [_column(runs, base) for runs in measured.values()]
    names = next(iter(measured.values())).runs
    table(
        f"{title}: `{base}`'s gap, and points above it",
        ["", *(f"{n} ({r.complete().sum()} of {len(r.cases)})" for n, r in measured.items())],
        zip(names, *columns, strict=True),
    )


def _study(options, title, *names, **others):
    """Bursts hide what a model knows, so each is also run as the paper prints it."""
    contenders = _contenders(options, [BASE, *names]) | others
    measured = dict(_trials(options, contenders, min(VARIANTS[name].courses for name in names)))
    measured[f"Prins 12, {PAPER_MODE}"] = _edited(options, contenders, "Prins 12")
    _show(title, measured)
    return measured


def _curve(folder, stage, figure):
    rows = map(json.loads, (folder / "curves.jsonl").read_text().splitlines())
    return np.array([(row["step"], row[figure]) for row in rows if row["stage"] == stage]).T


def schedules(options):
    _study(options, "Table 3, fixed schedules", "linear", "cosine", "exponential")


def thresholds(options):
    _study(options, "Fig. 5, thresholds", "low", "high")
    levels, rows = ("location", "routing", "colouring", "assignment"), []
    titles = (f"{level} encoder: held-out loss" for level in levels)
    with panels(options.out / "thresholds.png", *titles) as axes:
        for name in (BASE, "low", "high", "linear", "cosine", "exponential"):
            if (folder := folder_of(options.out, name)).exists():
                curves = [
                    _curve(folder, f"{level} encoder", "held_out_recovery") for level in levels
                ]
                for each, curve in zip(axes, curves, strict=True):
                    each.plot(*curve, label="moderate" if name == BASE else name, marker=".")
                    each.set_xlabel("step")
                linear = np.mean(
                    [_curve(folder, f"{each} encoder", "linear")[1] for each in levels]
                )
                rows.append([name, *(f"{curve[1, -1]:.3f}" for curve in curves), f"{linear:.0%}"])
        table("The last held-out recovery loss", ["", *levels, "Steps on linear"], rows)


def regimes(options):
    measured = _study(options, "Table 3 and Fig. 3, regimes", "simple", "direct")
    with panels(options.out / "regimes.png", *measured) as axes:
        for each, runs in zip(axes, measured.values(), strict=True):
            gaps = runs.gaps()
            each.boxplot([own.ravel() for own in gaps.values()], tick_labels=list(gaps))
            each.set_ylabel("gap, %")


def subproblems(options):
    _study(options, "Table 8, subproblems", "simplified", "partial", "misaligned")


def backbones(options):
    runs = list(_study(options, "Fig. 4, backbones", "gcn", "gat").values())[-1]
    customers = np.array([len(case.problem.customers) for case in runs.cases])
    steps, rows = np.arange(1, AS_PRINTED["steps"] + 1), []
    with panels(options.out / "backbones.png", "100 customers", "200 customers") as axes:
        for name in runs.runs:
            label, times = "sage" if name == BASE else name, []
            for each, size in zip(axes, (100, 200), strict=True):
                chosen, gaps = np.flatnonzero(customers == size), []
                for at in chosen:
                    for run in runs.runs[name][at]:
                        _, when, costs = np.array([(0, 0, np.nan), *run.trace]).T
                        gaps.append(
                            costs[when.searchsorted(steps, "right") - 1] / runs.cases[at].known
                        )
                each.plot(
                    steps, 100 * (np.ma.median(np.ma.masked_invalid(gaps), 0) - 1), label=label
                )
                each.set(xlabel="edit", ylabel="median gap of the feasible plans, %", yscale="log")
                times.append(1e3 * runs.field(name, "deciding")[chosen].mean() / len(steps))
            rows.append([label, *(f"{time:.2f}" for time in times)])
        table("Milliseconds a decision", ["", "100 customers", "200 customers"], rows)


def level_weights(options):
    """Of the shipped model, from its own curves."""
    stages = {
        "controller": ("location", "routing"),
        "roster controller": ("colouring", "assignment"),
    }
    rows = []
    with panels(options.out / "level-weights.png", "Networks", "Rosters") as axes:
        for each, (stage, levels) in zip(axes, stages.items(), strict=True):
            for level in levels:
                each.plot(*(curve := _curve(SHIPPED, stage, f"{level}_weight")), label=level)
                rows.append([level, f"{curve[1, 0]:.2f}", f"{curve[1, -1]:.2f}"])
            each.set(xlabel="episode", ylabel="ς", ylim=(0, 1))
        table("Fig. 6: level weights", ["Level", "After 10 episodes", "At the end"], rows)


def preset(options):
    learned = _contenders(options, ["paper"])
    contenders = (
        learned | {"learned": {}} | {each: {"controller": each} for each in ("rule", "random")}
    )
    sets = ("Prins 12", "Rosters 1–9", "Taillard/8")
    _show(
        "Algorithm 3, 1,000 edits",
        {name: _edited(options, contenders, name) for name in sets},
        "paper",
    )
    seconds, seeds = (10, FULL_SEEDS) if options.full else (0.5, 1)
    more = {"preset": "paper", "threads": 1}
    equal = {
        n: timed(options.shared, options.out, n, contenders, seconds, seeds, **more) for n in sets
    }
    _show(f"Algorithm 3, {seconds} s", equal, "paper")


def controls(options):
    _study(options, "Controls", "reseeded", "untrained", "no-encoders", shipped={})
