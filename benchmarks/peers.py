"""rlgdm's whole process beside each peer, in turn on the same two cores. A rerun goes on.

A peer's seconds are its limit. Use a new folder after any change to the code.
"""

import json
from pathlib import Path

import numpy as np
import rivals
from command import launch
from plots import panels
from public import parser
from runs import instances, table

from rlgdm.files.disk import write_atomically
from rlgdm.measuring import paired
from rlgdm.problems.loading import load_kernels

PEER_SECONDS = (3, 60)
BRIEF = (0.2, 0.7, 1.9)  # so that the whole process ends within 3 s
RACES = {  # the instances; the peer, and its name; our limits
    "location-routing": (
        ("Prins 12/4", "Schneider/10"),
        rivals.location_then_routing,
        "MIP, then PyVRP",
        BRIEF,
    ),
    "rosters": (("Rosters 10–21/3",), rivals.rostering, "CP-SAT", BRIEF),
    "shops": (("Taillard/27", "Brandimarte/9"), rivals.scheduling, "PyJobShop", BRIEF),
    "routing": (("X/5",), rivals.routing, "PyVRP", (0.2, 1.9, 10)),
}


def race(case, peer, limits):
    """The seconds and the gap of each run."""

    def gap(cost):
        return 100 * (cost / case.known - 1)

    load_kernels(case.problem, False)  # which fills the cache
    ours = [launch(case.path, seconds, case.referee) for seconds in limits]
    return {
        "ours": [(each.whole, gap(each.cost)) for each in ours],
        "theirs": [
            (seconds, gap(min(rivals.costs(peer, case.problem, seconds), default=np.inf)))
            for seconds in PEER_SECONDS
        ],
    }


def report(title, name, races, axes):
    ours, theirs = (np.array([each[side] for each in races]) for side in ("ours", "theirs"))
    both = np.isfinite(theirs[:, -1, 1])  # where the peer ends with a plan
    rows = []
    for label, runs in (("rlgdm", ours), (name, theirs)):
        seconds, gaps = runs[both].mean(0).T
        axes.plot(seconds, gaps, marker="o", label=label)
        for at, run in enumerate(runs.transpose(1, 2, 0)):
            lost = np.isinf(run[1]).sum()
            rows.append(
                [label, f"{seconds[at]:.1f}", f"{run[0].max():.1f}", f"{gaps[at]:.2f}%", lost]
            )
    axes.set(xscale="log", xlabel="seconds", ylabel="mean gap, %")
    axes.set_yscale("symlog", linthresh=1)
    axes.autoscale()
    axes.set_ylim(min(0, ours[both, :, 1].mean(0).min()), 2 * axes.get_ylim()[1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    headings = ["", "Seconds", "Longest", "Mean gap", "No plan"]
    table(f"{title}: {both.sum()} of {len(races)} instances", headings, rows)
    print(
        f"our longest run less its {PEER_SECONDS[-1]} s:",
        paired(ours[both, -1, 1] - theirs[both, -1, 1]),
    )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder that keeps the runs and the plot")
    arguments.add_argument("--only", nargs="+", choices=RACES, default=list(RACES))
    arguments.add_argument("--full", action="store_true", help="every instance of each set")
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / "peers.json"
    kept = json.loads(path.read_text()) if path.exists() else {}
    with panels(options.out / "peers.png", *options.only) as plots:
        for title, axes in zip(options.only, plots, strict=True):
            sets, peer, name, limits = RACES[title]
            sets = [each.partition("/")[0] if options.full else each for each in sets]
            cases = [case for each in sets for case in instances(options.shared, each)]
            for case in cases:
                if case.path.name not in kept:
                    kept[case.path.name] = race(case, peer, limits)
                    write_atomically(path, json.dumps(kept))
            report(title, name, [kept[case.path.name] for case in cases], axes)
