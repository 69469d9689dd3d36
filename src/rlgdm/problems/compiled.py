"""How every family's kernels are compiled and cached, and their random numbers."""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Rng = NDArray[np.uint64]

# Without Numba's runtime a kernel cannot allocate, but passing tuples of arrays costs nothing.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


@cache
def _digest(folder: Path) -> str:
    """Of all that a kernel may call, which is this file and its own folder."""
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache misses an edit to a callee in another file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _digest(Path(function.__code__.co_filename).parent)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable: compile at each launch
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function into the kernels that call it. From Python it runs uncompiled."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def seeded(generator: np.random.Generator) -> Rng:
    """A kernel's random state, padded to keep other threads' states off its cache line."""
    return generator.integers(2**63, size=16, dtype=np.uint64)


@inlined
def uniform(rng: Rng) -> float:
    """A number in [0, 1), from the top bits of Knuth's 64-bit congruential generator."""
    rng[0] = rng[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(rng[0] >> np.uint64(11))) * 2.0**-53


@inlined
def below(rng: Rng, limit: float) -> int:
    return int(uniform(rng) * limit)


@inlined
def tolerated_rise(rng: Rng, temperature: float) -> float:
    """The Metropolis test, drawn before the move so that a hopeless one can be cut short."""
    return -temperature * math.log(1.0 - uniform(rng))
