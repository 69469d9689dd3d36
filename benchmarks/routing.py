"""Vehicle routing: rlgdm after 5 s on two threads, beside PyVRP after 10 s.

PyVRP uses one core, so two seeds run at once. It is shown both as the mean of the two, which is
what one run gives, and as the better of the two, which is what both cores give.
"""

import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyvrp
import vrplib
from public import SETS, THREADS, cases, confirmed, gap, parser
from pyvrp.stop import MaxRuntime

from rlgdm.cli.bench import instances
from rlgdm.measuring import paired

SECONDS, PEER_SECONDS = 5, 10
TENTHS = 10  # PyVRP takes whole numbers, and Solomon's distances are cut to one decimal


def solomon_data(path):
    given = vrplib.read_instance(path, instance_format="solomon")
    legs = (TENTHS * given["edge_weight"]).astype(int)
    windows = [{"tw_early": a, "tw_late": b} for a, b in (TENTHS * given["time_window"]).tolist()]
    clients = [
        pyvrp.Client(
            row,
            delivery=[given["demand"][row]],
            service_duration=TENTHS * given["service_time"][row],
            **windows[row],
        )
        for row in range(1, len(legs))
    ]
    fleet = pyvrp.VehicleType(given["vehicles"], [given["capacity"]], **windows[0])
    places = [pyvrp.Location(*point) for point in given["node_coord"]]
    return pyvrp.ProblemData(
        places, clients, [pyvrp.Depot(0, **windows[0])], [fleet], [legs], [legs]
    )


def peer_cost(name, path, seed):
    data = solomon_data(path) if name == "Solomon" else pyvrp.read(path, round_func="round")
    result = pyvrp.solve(data, MaxRuntime(PEER_SECONDS), seed, collect_stats=False, display=False)
    return result.cost() / (TENTHS if name == "Solomon" else 1)


def peer_costs(shared, name):
    folder, pattern, _ = SETS[name]
    with ProcessPoolExecutor(THREADS) as pool:
        return [
            list(pool.map(peer_cost, [name] * THREADS, [path] * THREADS, range(1, THREADS + 1)))
            for path, _ in instances(shared / "data" / folder, pattern)
        ]


def compare(shared, name, peer):
    rows = []
    for case, costs in zip(cases(shared, name), peer, strict=True):
        theirs = 100 * (np.array(costs) / case.known - 1)
        rows.append([gap(case, confirmed(case, SECONDS, 1)), theirs.mean(), theirs.min()])
        print(f"  {case.path.stem:12}", *(f"{each:z7.3f}%" for each in rows[-1]), flush=True)
    ours, one, both = np.array(rows).T[..., None]
    print(f"{name}: rlgdm {ours.mean():z.3f}%, worst instance {ours.max():z.2f}%")
    for label, theirs in (("one run", one), ("the better of two", both)):
        print(f"  PyVRP, {label}: {theirs.mean():.3f}%; ours less theirs {paired(ours - theirs)}")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="*", choices=["Solomon", "X"], default=["Solomon", "X"])
    arguments.add_argument("--peer", type=Path, help="a file that keeps PyVRP's costs for reruns")
    options = arguments.parse_args()
    if options.peer and options.peer.exists():
        saved = json.loads(options.peer.read_text())
    else:
        saved = {name: peer_costs(options.shared, name) for name in ("Solomon", "X")}
        if options.peer:
            options.peer.write_text(json.dumps(saved))
    for each in options.only:
        compare(options.shared, each, saved[each])
