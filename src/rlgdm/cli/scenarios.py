"""`solve` for several problems: where each plan goes, and the table that compares them."""

import os
from collections import Counter
from pathlib import Path

from rlgdm.errors import InputError
from rlgdm.files.disk import naming
from rlgdm.files.wording import money

from .batch import Job
from .display import print_table

NAME = "{name}"


def is_pattern(path: Path) -> bool:
    return NAME in str(path) or not path.suffix


def _names(paths: list[Path]) -> list[str]:
    """Each file's own, with its folders and then its extension where they are needed."""
    whole = [path.resolve() if path.is_dir() else path.absolute() for path in paths]
    whole = [path.parent.resolve() / path.name for path in whole]  # a linked file keeps its name
    common = os.path.commonpath([path.parent for path in whole])
    files = [path.relative_to(common) for path in whole]
    names = [file.stem for file in files]
    for with_extension in (False, True):
        counts = Counter(map(str.casefold, names))
        for at, file in enumerate(files):
            if counts[names[at].casefold()] > 1:
                parts = *file.parent.parts, file.stem, file.suffix[1:] * with_extension
                names[at] = "-".join(filter(None, parts))
    [(name, count)] = Counter(map(str.casefold, names)).most_common(1)
    if count > 1:
        raise InputError(f"two problems would both be named {name}; give each once, or rename one")
    return names


def _filled(pattern: Path, name: str) -> Path:
    return Path(str(pattern).replace(NAME, name))


def jobs_for(paths: list[Path], seed: int, outputs: list[Path], start: Path | None) -> list[Job]:
    """Makes the folders that the plans go to."""
    patterns = [
        each if each.suffix or NAME in each.name else each / f"{NAME}.json" for each in outputs
    ]
    for pattern in patterns:
        if len(paths) > 1 and NAME not in str(pattern):
            example = pattern.with_stem(f"{pattern.stem}-{NAME}")
            raise InputError(f"{pattern}: several plans need a folder, or a path like {example}")
    jobs = [
        Job(
            name,
            path,
            seed,
            [_filled(each, name) for each in patterns],
            start and _filled(start, name),
        )
        for name, path in zip(_names(paths), paths, strict=True)
    ]
    for folder in {path.parent for job in jobs for path in job.outputs}:
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
    return jobs


def print_comparison(jobs: list[Job]) -> None:
    """Costs are set against the first feasible plan's of the same kind."""
    firsts: dict[str, float] = {}
    rows = []
    for job in jobs:
        summary, change = job.summary, ""
        if (cost := summary.cost) is not None:
            first = firsts.get(summary.kind)
            change = f"{cost / first - 1:+z.1%}" if first else ""
            firsts.setdefault(summary.kind, cost)
        parts = ", ".join(f"{kind} {money(each)}" for kind, each in summary.costs.items() if each)
        rows.append(
            [
                job.name,
                summary.status,
                "" if cost is None else money(cost),
                change,
                "" if summary.seconds is None else f"{summary.seconds:.1f}",
                "; ".join(filter(None, [summary.why or parts, job.note])),
            ]
        )
    print_table(
        ["problem", "status", "cost", "vs first", "seconds", "details"], rows, left=(0, 1, 5)
    )
