"""Vehicle routing: rlgdm after 5 s on two threads, beside PyVRP after 10 s.

PyVRP uses one core, so two seeds run at once. It is shown both as the mean of the two, which is
what one run gives, and as the better of the two, which is what both cores give.
"""

import json
from pathlib import Path

import numpy as np
import rivals
from public import cases, confirmed, gap, parser

from rlgdm.measuring import paired

SECONDS, PEER_SECONDS = 5, 10


def peer_costs(shared, name):
    return [
        rivals.costs(rivals.routing, case.problem, PEER_SECONDS) for case in cases(shared, name)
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
