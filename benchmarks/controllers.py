"""The controllers side by side at equal wall time, paired by instance and seed.

With two budgets, also the time that each needs to reach the best plain controller's cost.
"""

from pathlib import Path

import numpy as np
from public import parser
from runs import GENERATED, GROUPS, table, timed

import rlgdm
from rlgdm.measuring import paired

PLAIN = ("rule", "bandit", "random")
BUDGETS = {  # seconds, and seeds at each: short enough to leave a gap
    "networks": {0.25: 3, 1: 1},
    "two-echelons": {0.25: 1, 1: 1},
    "three-echelons": {0.25: 3, 1: 1},
    "rosters": {0.5: 2, 2: 1},
    "shops/3": {0.25: 1, 1: 1},
    "factories": {0.25: 2, 1: 1},
}
RESAMPLES = 2_000


def best_plain(gaps):
    return min((name for name in PLAIN if name in gaps), key=lambda name: gaps[name].mean())


def compare(name, seconds, runs):
    gaps = runs.gaps()
    best = best_plain(gaps)
    rows = []
    for each, own in gaps.items():
        change = paired(own - gaps[best])
        against = ["", ""] if each == best else [change, f"{change.p_value:.2g}"]
        shares = runs.share(each, "departures", "steps"), runs.share(each, "deciding", "seconds")
        rows.append(
            [each, f"{own.mean():.3f}%", *against, *(f"{s:.1%}" for s in shares), runs.lost(each)]
        )
    headings = [
        "Controller",
        "Mean gap",
        f"Above {best}",
        "p",
        "Left the rule",
        "Deciding",
        "No plan",
    ]
    table(
        f"{name}, {seconds:g} s, {len(gaps[best])} of {len(runs.cases)} instances", headings, rows
    )
    for each in gaps.keys() - {"learned", *PLAIN}:
        print(*(f"{each} less {o}: {paired(gaps[each] - gaps[o])};" for o in PLAIN if o in gaps))


def time_to_match(short, long, factor):
    """Gaps are taken to fall with the logarithm of time. Intervals resample the instances."""
    rows, references = (
        short.complete() & long.complete(),
        np.fmin(short.references(), long.references()),
    )
    early, late = (
        {name: each.mean(1) for name, each in runs.gaps(rows, references).items()}
        for runs in (short, long)
    )
    both = {name: (early[name] + late[name]) / 2 for name in early}
    best, count = best_plain(both), rows.sum()
    drawn = np.vstack(
        [np.arange(count), np.random.default_rng(0).integers(count, size=(RESAMPLES, count))]
    )
    lines = []
    for name in (each for each in both if each != best):
        fall = np.mean([early[each] - late[each] for each in (name, best)], axis=0)[drawn].mean(1)
        if np.percentile(fall, 2.5) <= 0:
            lines.append([name, "undefined: more time is not shown to help"])
            continue
        behind = (both[name] - both[best])[drawn].mean(1) / fall.clip(min=1e-9)
        ratios = factor ** behind.clip(-5, 5)
        low, high = np.percentile(ratios[1:], [2.5, 97.5])
        lines.append([name, f"{ratios[0]:.2f} ({low:.2f} to {high:.2f})"])
    table(f"Estimated time to reach {best}'s cost, over its own", ["Controller", "Ratio"], lines)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder that keeps the finished runs")
    arguments.add_argument(
        "--sets", nargs="+", choices=[*BUDGETS, *GROUPS, *GENERATED], default=list(BUDGETS)
    )
    arguments.add_argument(
        "--time", type=float, nargs="+", help="in place of the set's own budgets"
    )
    arguments.add_argument("--seeds", type=int)
    arguments.add_argument("--plain", nargs="*", default=PLAIN[1:], help="beside rule")
    arguments.add_argument(
        "--models", nargs="*", type=Path, default=[], help="other models' folders"
    )
    options = arguments.parse_args()
    contenders = {name: {"controller": name} for name in ("learned", "rule", *options.plain)}
    if len(names := [*contenders, *(folder.name for folder in options.models)]) > len(set(names)):
        arguments.error("each model's folder needs a name of its own")
    contenders |= {folder.name: {"model": rlgdm.Model.load(folder)} for folder in options.models}
    for name in options.sets:
        budgets = dict.fromkeys(options.time, 3) if options.time else BUDGETS.get(name, {0.25: 3})
        measured = {}
        for seconds, seeds in budgets.items():
            place = options.shared, options.out, name
            measured[seconds] = timed(*place, contenders, seconds, options.seeds or seeds)
            compare(name, seconds, measured[seconds])
        if len(measured) > 1:
            least, most = min(measured), max(measured)
            time_to_match(measured[least], measured[most], most / least)
