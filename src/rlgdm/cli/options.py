"""The options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rlgdm.api import Preset, require_options
from rlgdm.engine.controllers import ControllerName
from rlgdm.model.model import Model
from rlgdm.problems.reading import FORMATS

ProblemFile = Annotated[
    Path, Argument(help="A workbook, a folder of CSV files, JSON, or a benchmark.")
]
Outputs = Annotated[
    list[Path] | None,
    Option(
        "--out",
        help="Where to write the plan: .xlsx, .html, .csv, .json, .geojson, .png or .svg. "
        "May be repeated.",
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        help=f"Only where two readings fit: {', '.join(FORMATS)}. "
        "taillard:3 is a file's third shop.",
    ),
]
Seconds = Annotated[
    float | None, Option("--time", help="Seconds to search.", show_default="up to 10")
]
Steps = Annotated[int | None, Option(help="Steps to take in place of a time; repeats exactly.")]
Threads = Annotated[
    int | None, Option(help="Searches that run at once.", show_default="a share of the cores")
]
Controller = Annotated[ControllerName, Option(case_sensitive=False, help="What chooses each step.")]
Seed = Annotated[int, Option(help="Of the random numbers.")]
ModelFolder = Annotated[Path | None, Option(help="A folder that `rlgdm train` wrote.")]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then do the searching."),
]
PresetName = Annotated[
    Preset | None,
    Option(case_sensitive=False, help="The paper's elementary edits, with no bursts."),
]


@dataclass(frozen=True)
class Search:
    """How `solve` and `bench` are to search, by the names that `rlgdm.solve` has for it."""

    time_limit: float | None
    steps: int | None
    threads: int | None
    controller: ControllerName
    model: Path | None
    preset: Preset | None

    @property
    def inputs(self) -> list[Path]:
        return list(self.model.glob("*")) if self.model else []

    def keywords(self, seed: int) -> dict[str, Any]:
        """Checked, and with the model loaded."""
        require_options(
            self.time_limit, self.steps, self.threads, seed, self.controller, self.preset
        )
        return asdict(self) | {"seed": seed, "model": self.model and Model.load(self.model)}
