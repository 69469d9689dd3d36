"""The command `train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from rlgdm.api import example
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, read_text
from rlgdm.files.documents import parse_json
from rlgdm.model.model import Model
from rlgdm.model.weights import paper_sizes
from rlgdm.problems import FAMILIES

from .display import load_kernels_aloud, progress_bar


def train(
    folder: Annotated[Path, typer.Argument(help="Where the model and its curves go.")],
    base: Annotated[
        Path | None, typer.Option(help="A model to keep as it is, and add the missing levels to.")
    ] = None,
    seed: Annotated[int | None, typer.Option(show_default="0")] = None,
    pretrain_steps: Annotated[int | None, typer.Option(help="For each encoder.")] = None,
    episodes: Annotated[int | None, typer.Option(help="Problems for each course.")] = None,
    paper: Annotated[bool, typer.Option("--paper-sizes", help="The paper's wider layers.")] = False,
    settings: Annotated[Path | None, typer.Option(help="A JSON file of other settings.")] = None,
) -> None:
    """Train a model on generated problems. Run it again to resume after a kill."""
    if not find_spec("torch"):
        raise InputError("training needs PyTorch: install rlgdm with its extra, rlgdm[train]")
    from rlgdm.problems.curriculum import CURRICULUM
    from rlgdm.training import train as training
    from rlgdm.training.settings import Settings

    chosen = {}
    if settings:
        with naming(settings):
            chosen = Settings.from_dict(parse_json(read_text(settings))).model_dump(
                exclude_unset=True
            )
    given = {"seed": seed, "pretrain_steps": pretrain_steps, "episodes": episodes}
    chosen |= {name: value for name, value in given.items() if value is not None}
    checked = Settings.from_dict(chosen | ({"sizes": paper_sizes()} if paper else {}))
    inherited = None if base is None else Model.load(base)
    if inherited and "sizes" in checked.model_fields_set and checked.sizes != inherited.sizes:
        raise InputError(f"{base}: a base sets the sizes, and its own differ from those given")
    for kind in FAMILIES:
        load_kernels_aloud(example(kind, 5), False)
        load_kernels_aloud(example(kind, 5), True)
    with progress_bar() as show:

        def report(stage: str, done: int, total: int) -> None:
            show(stage, done / total, f"{done} of {total}")

        training.train(CURRICULUM, folder, checked, report, inherited)
    typer.echo(f"wrote {folder}")
