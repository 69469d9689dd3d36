"""Gaps to best-known values with the default controller, on two threads."""

from statistics import fmean

from public import SEEDS, SHOPS, cases, confirmed, gap, parser

PAPER_SECONDS = {100: 1.8, 200: 4.2}  # by number of customers
LONG_SECONDS = 10  # runs this long get one seed
RUNS = {  # the set, and the seconds; None is the paper's time
    "paper": ("Prins 12", None),
    "prins": ("Prins 12", 10),
    "barreto": ("Barreto", 5),
    "schneider": ("Schneider", 10),
    "prins-first": ("Prins 12", 0.2),
    "barreto-first": ("Barreto", 0.2),
    "schneider-first": ("Schneider", 0.2),
    "prins-rest": ("Prins, the other 18", 1),
    "vrp": ("X", 2),
    "contardo": ("Contardo I1", 10),
    "prins-2e": ("Prins 2e", 10),
    "nguyen": ("Nguyen", 10),
    "location": ("OR-Library cap", 0.2),
    "colouring": ("DIMACS", 0.5),
    "assignment": ("OR-Library assign", 0.5),
    "rosters-small": ("Rosters 1–9", 5),
    "rosters-quick": ("Rosters 10–21", 3),
    "rosters": ("Rosters 10–21", 30),
    "tours": ("TSPLIB", 1),
    "taillard-quick": ("Taillard", 1),
    "taillard": ("Taillard", 10),
    "brandimarte": ("Brandimarte", 10),
    "dauzere": ("Dauzère-Pérès", 10),
    "hurink": ("Hurink vdata", 10),
    "behnke": ("Behnke", 10),
    "setups": ("setup-hudata", 10),
}


def measure(shared, name, seconds):
    gaps, overrun, deciding = [], 0, 0
    seeds = SEEDS[:1] if name in (*SHOPS, "TSPLIB") or (seconds or 0) >= LONG_SECONDS else SEEDS
    for case in cases(shared, name):
        limit = seconds or PAPER_SECONDS[len(case.problem.customers)]
        results = [confirmed(case, limit, seed) for seed in seeds]
        gaps.append(fmean(gap(case, result) for result in results))
        overrun = max(overrun, *(result.seconds - limit for result in results))
        deciding = max(deciding, *(result.statistics.deciding / limit for result in results))
        costs = " ".join(f"{result.cost:12.2f}" for result in results)
        bounds = [result.lower_bound for result in results if result.lower_bound is not None]
        proofs = f"  bound {max(bounds):.2f}" if bounds else ""
        proofs += f", optimal {sum(result.status == 'optimal' for result in results)}×" * bool(
            bounds
        )
        print(f"  {case.path.stem:18} {costs} {gaps[-1]:z7.3f}%{proofs}", flush=True)
    if name == "Taillard":  # in tens, each of one size
        print("  by group:", *(f"{fmean(gaps[at : at + 10]):z.3f}%" for at in range(0, 80, 10)))
    print(
        f"{name}, {seconds or 'the paper’s'} s: mean gap {fmean(gaps):z.3f}%, "
        f"worst instance {max(gaps):z.2f}%; at most {overrun:.3f} s over, {deciding:.1%} deciding",
        flush=True,
    )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    options = arguments.parse_args()
    for run in options.only:
        measure(options.shared, *RUNS[run])
