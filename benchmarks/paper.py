"""The paper's studies. Each prints its tables, and writes any figure to the folder."""

from pathlib import Path

import ablations
import replications
from public import parser

STUDIES = {
    study.__name__.replace("_", "-"): study
    for study in (
        replications.location_routing,
        replications.rosters,
        replications.shops,
        replications.echelons,
        replications.feasibility,
        replications.sizes,
        ablations.schedules,
        ablations.thresholds,
        ablations.regimes,
        ablations.subproblems,
        ablations.backbones,
        ablations.level_weights,
        ablations.preset,
        ablations.controls,
    )
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder that keeps the models and the runs")
    arguments.add_argument("studies", nargs="+", choices=STUDIES)
    arguments.add_argument(
        "--full", action="store_true", help="the paper's 30 runs, and models of the shipped scale"
    )
    options = arguments.parse_args()
    options.out /= "full" * options.full
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.studies:
        STUDIES[name](options)
