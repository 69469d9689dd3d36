"""The controllers side by side at equal wall time, paired by instance and seed."""

from collections import Counter

import numpy as np
from public import SEEDS, SHOPS, TWO_ECHELONS, cases, confirmed, gap, parser
from scipy import stats

import rlgdm

SETS = {
    "network": ("Prins 12", "Barreto", "Schneider"),
    "two-echelons": TWO_ECHELONS,
    "roster": ("Rosters 1–9", "Rosters 10–21"),
    "shop": SHOPS,
}


def interval(differences):
    """The mean and its 95% interval. An instance's seeds are averaged first, and count as one."""
    means = np.mean(differences, axis=1)
    half = stats.t.ppf(0.975, len(means) - 1) * stats.sem(means)
    return f"{means.mean():+.3f} ({means.mean() - half:+.3f} to {means.mean() + half:+.3f})"


def compare(problems, contenders, seconds):
    gaps = {name: np.zeros((len(problems), len(SEEDS))) for name in contenders}
    totals = {name: Counter() for name in contenders}
    for row, case in enumerate(problems):
        for column, seed in enumerate(SEEDS):
            for name, options in contenders.items():  # in turn, so that all meet the same load
                result = confirmed(case, seconds, seed, **options)
                gaps[name][row, column], said = gap(case, result), result.statistics
                totals[name].update(steps=said.steps, departures=said.departures)
                totals[name].update(deciding=said.deciding, seconds=result.seconds)
    for row, case in enumerate(problems):
        print(f"  {case.path.stem:18}", *(f"{each[row].mean():z7.3f}" for each in gaps.values()))
    print("| Controller | Mean gap | Less `rule`'s, in points | Chose otherwise | Deciding |")
    for name, total in totals.items():
        print(
            f"| {name} | {gaps[name].mean():.3f}% | {interval(gaps[name] - gaps['rule'])} "
            f"| {total['departures'] / total['steps']:.1%} "
            f"| {total['deciding'] / total['seconds']:.1%} |"
        )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--family", choices=SETS, default="network")
    arguments.add_argument("--time", type=float, default=1.0)
    arguments.add_argument("--plain", nargs="*", default=["bandit", "random"], help="beside rule")
    arguments.add_argument("--models", nargs="*", default=[], help="other models' folders")
    options = arguments.parse_args()
    contenders = {name: {"controller": name} for name in ("learned", "rule", *options.plain)}
    contenders |= {folder: {"model": rlgdm.Model.load(folder)} for folder in options.models}
    problems = [case for name in SETS[options.family] for case in cases(options.shared, name)]
    compare(problems, contenders, options.time)
