"""The command `train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from rlgdm.api import Preset, example
from rlgdm.engine.curriculum import Regime
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, read_text
from rlgdm.files.documents import parse_json
from rlgdm.model.model import Model
from rlgdm.model.weights import Backbone, paper_sizes
from rlgdm.problems import FAMILIES
from rlgdm.problems.family import Problem
from rlgdm.training.settings import Schedule, Settings

from .display import load_kernels_aloud, progress_bar
from .files import NOT_PROBLEMS, read_aloud
from .options import Cluster


def _settings(
    path: Path | None, given: dict[str, Any], paper: bool, backbone: Backbone | None
) -> Settings:
    """Options come before the file. What neither gives stays unset."""
    chosen: dict[str, Any] = {}
    if path:
        with naming(path):
            chosen = Settings.from_dict(parse_json(read_text(path))).model_dump(exclude_unset=True)
    sizes = paper_sizes().model_dump(exclude_unset=True) if paper else {}
    if sizes := chosen.get("sizes", {}) | sizes | ({"backbone": backbone} if backbone else {}):
        chosen["sizes"] = sizes
    return Settings.from_dict(
        chosen | {key: each for key, each in given.items() if each is not None}
    )


def _problems_in(folder: Path, out: Path) -> list[Problem]:
    with naming(folder):
        paths = sorted(each for each in folder.iterdir() if not each.name.startswith((".", "~")))
    return [
        read_aloud(path, None, named=True)
        for path in paths
        if path.suffix.lower() not in NOT_PROBLEMS
        and not out.resolve().is_relative_to(path.resolve())
    ]


def train(
    folder: Annotated[Path, typer.Argument(help="Where the model and its curves go.")],
    problems: Annotated[
        Path | None, typer.Option(help="A folder of your own problems, to fine-tune on.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option("--time", help="For each search of those.", show_default="1")
    ] = None,
    base: Annotated[
        Path | None, typer.Option(help="A model to fine-tune, or to add the missing levels to.")
    ] = None,
    seed: Annotated[int | None, typer.Option(show_default="0")] = None,
    pretrain_steps: Annotated[int | None, typer.Option(help="For each encoder.")] = None,
    episodes: Annotated[int | None, typer.Option(help="Problems for each course.")] = None,
    regime: Annotated[
        Regime | None, typer.Option(help="What it learns from.", show_default="composed")
    ] = None,
    backbone: Annotated[
        Backbone | None, typer.Option(help="Of the encoders.", show_default="sage")
    ] = None,
    schedule: Annotated[
        Schedule | None, typer.Option(help="A fixed one for the noise.", show_default="adaptive")
    ] = None,
    preset: Annotated[Preset | None, typer.Option(help="Learn only the paper's edits.")] = None,
    paper: Annotated[bool, typer.Option("--paper-sizes", help="The paper's wider layers.")] = False,
    settings: Annotated[Path | None, typer.Option(help="A JSON file of other settings.")] = None,
    cluster: Cluster = None,
) -> None:
    """Train a model on generated problems, or tune one on yours. Run it again to resume."""
    if not find_spec("torch"):
        raise InputError("training needs PyTorch: install rlgdm with its extra, rlgdm[train]")
    given = {"seed": seed, "pretrain_steps": pretrain_steps, "episodes": episodes}
    choices = {"regime": regime, "schedule": schedule, "elementary": True if preset else None}
    checked = _settings(settings, given | choices, paper, backbone)
    inherited = None if base is None else Model.load(base)
    if problems and (unused := checked.model_fields_set & {*choices, "sizes", "pretrain_steps"}):
        raise InputError(f"fine-tuning changes only the Q-heads, and takes no {min(unused)}")
    if seconds is not None and not problems:
        raise InputError("--time is for the searches of --problems")
    own = _problems_in(problems, folder) if problems else []
    for problem in own or [example(kind, 5) for kind in FAMILIES]:
        for elementary in (False,) if own else (False, True):
            load_kernels_aloud(problem, elementary)

    from rlgdm.problems.curriculum import curriculum
    from rlgdm.training import train as training
    from rlgdm.tuning import SECONDS, fine_tune

    lines = [f"wrote {folder}"]
    with progress_bar() as show:

        def report(stage: str, done: int, total: int) -> None:
            show(stage, done / total, f"{done} of {total}")

        if problems:
            limit = SECONDS if seconds is None else seconds
            lines += fine_tune(
                own,
                folder,
                base=inherited,
                time_limit=limit,
                settings=checked,
                report=report,
                cluster=cluster,
            ).describe()
        else:
            courses = curriculum(checked.regime, checked.elementary)
            training.train(courses, folder, checked, report, inherited, cluster)
    typer.echo("\n".join(lines))
