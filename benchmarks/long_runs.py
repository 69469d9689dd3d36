"""Two minutes on the hardest public instances, with seed 1. A rerun goes on."""

from pathlib import Path

from public import THREADS, cases, confirmed, parser

import rlgdm

SECONDS = 120
HARDEST = {"Taillard": slice(40, 50), "Schneider": slice(None)}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder that keeps the plans")
    arguments.add_argument("--only", nargs="+", choices=HARDEST, default=list(HARDEST))
    options = arguments.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        gaps = []
        for case in cases(options.shared, name)[HARDEST[name]]:
            if not (plan := options.out / f"{case.path.stem}-plan.json").exists():
                confirmed(case, SECONDS, 1).write(plan)
            cost = rlgdm.check(case.problem, plan).cost
            gaps.append(100 * (cost / case.known - 1))
            command = f"rlgdm solve {case.path.name} --time {SECONDS} --seed 1 --threads {THREADS}"
            below = f" below {case.known:,.0f}: {command}" * (cost < case.known)
            print(f"  {case.path.stem:12} {cost:12,.0f} {gaps[-1]:z7.3f}%{below}", flush=True)
        print(f"{name}: mean gap {sum(gaps) / len(gaps):z.3f}%")
