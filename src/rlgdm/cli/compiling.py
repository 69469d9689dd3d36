"""The command `compile`."""

from concurrent.futures import as_completed
from typing import Annotated

import typer

from rlgdm import executors
from rlgdm.errors import InputError
from rlgdm.problems import FAMILIES, family_named
from rlgdm.problems.loading import load_kernels_of

from .display import progress_bar

MOST_PROCESSES = 4  # each takes about 450 MB


def _compile(kind: str, index: int) -> bool:
    """Whether all of it reached the disk."""
    from rlgdm.problems.caching import KernelCache

    family = FAMILIES[kind]
    for elementary in (False, True):
        load_kernels_of(family.rehearsals[index], elementary)
    return not KernelCache.unsaved


def compile_kernels(
    kinds: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(FAMILIES)}.", show_default="all")
    ] = None,
) -> None:
    """Compile the searches now, so that no later solve waits for that."""
    chosen = list(dict.fromkeys(family_named(kind).problem.kind for kind in kinds or FAMILIES))
    parts = [(kind, index) for kind in chosen for index in range(len(FAMILIES[kind].rehearsals))]
    count = min(executors.usable_cores(), len(parts), MOST_PROCESSES)
    with executors.workers(count) as workers, progress_bar() as show:
        futures = [workers.executor.submit(_compile, *part) for part in parts]
        show("compiling", 0, "")
        for done, future in enumerate(as_completed(futures), 1):
            if not future.result():
                raise InputError("the cache cannot be written; set NUMBA_CACHE_DIR to a folder")
            show("compiling", done / len(parts), "")
    typer.echo(f"compiled {', '.join(chosen)}")
