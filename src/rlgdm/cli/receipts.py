"""What a batch has finished, so that a rerun skips it. A receipt lies beside each file written."""

import hashlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import rlgdm
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, write_atomically
from rlgdm.records import Record

FOLDER = ".rlgdm-finished"


class Summary(Record):
    status: str
    kind: str = ""
    feasible: bool = False
    costs: dict[str, float] = {}  # noqa: RUF012
    seconds: float | None = None
    why: str = ""  # there is no feasible plan

    @classmethod
    def of(cls, result: rlgdm.Result[Any]) -> Self:
        return cls(
            status=result.status,
            kind=result.problem,
            feasible=result.feasible,
            costs=result.costs,
            seconds=result.seconds,
            why=next(iter(result.reasons or result.violations), ""),
        )

    @property
    def cost(self) -> float | None:
        return sum(self.costs.values()) if self.feasible else None


class _Receipt(Record):
    key: str
    content: str  # a digest of the file
    summary: Summary


def key_of(problem: Record, start: Record | None, options: dict[str, Any]) -> str:
    """Changes with anything that the plan depends on."""
    records = [each and each.model_dump_json() for each in (problem, start)]
    model, rest = options["model"], sorted((options | {"model": None}).items())
    digest = hashlib.sha256(repr((version("rlgdm"), records, rest)).encode())
    for name in sorted(model.weights) if model else []:
        digest.update(model.weights[name].tobytes())
    return digest.hexdigest()


def _beside(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_edited(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return _Receipt.model_validate_json(_beside(path).read_bytes()).content != _digest(path)
    return False


def forget(outputs: list[Path]) -> None:
    for path in outputs:
        with naming(path):
            _beside(path).unlink(missing_ok=True)


def record(outputs: list[Path], key: str, summary: Summary) -> None:
    for path in outputs:
        with naming(path):
            _beside(path).parent.mkdir(exist_ok=True)
            receipt = _Receipt(key=key, content=_digest(path), summary=summary)
        write_atomically(_beside(path), receipt.model_dump_json())


def finished(outputs: list[Path], key: str) -> tuple[Summary, bool] | None:
    """If one run with this key wrote them all: its summary, and whether any has changed since."""
    with suppress(OSError, ValueError, InputError):
        found = [_Receipt.model_validate_json(_beside(path).read_bytes()) for path in outputs]
        alike = all((each.key, each.summary) == (key, found[0].summary) for each in found)
        if found and alike and all(map(Path.exists, outputs)):
            return found[0].summary, any(map(is_edited, outputs))
    return None
