"""How every family's kernels are compiled, and their random numbers."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import models, register_jitable, register_model, typeof_impl
from numpy.typing import NDArray

from .caching import KernelCache

Rng = NDArray[np.uint64]

# Without Numba's runtime a kernel cannot allocate, but passing tuples of arrays costs nothing.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


class _Bundle(types.NamedTuple):  # type: ignore[misc]
    pass


@register_model(_Bundle)
class _BundleModel(models.TupleModel):  # type: ignore[misc]
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def bundled[Tuple: type](kind: Tuple) -> Tuple:
    """Pass a large named tuple whole. Numba would spell out each array's parts at every call."""

    @typeof_impl.register(kind)  # type: ignore[untyped-decorator]
    def _(value: Any, context: Any) -> _Bundle:
        return _Bundle([typeof_impl(each, context) for each in value], kind)

    return kind


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """Code that only runs inside kernels, which optimise it and turn it into machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy that kernels take
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _PartCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if any(isinstance(each, _Bundle) for each in self.state.args):
            self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it. From Python it runs uncompiled."""
    return cast(
        Function,
        register_jitable(forceinline=True, pipeline_class=_PartCompiler, **_OPTIONS)(function),
    )


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, but compiled once: for a large function that is rarely run."""
    return cast(Function, register_jitable(pipeline_class=_PartCompiler, **_OPTIONS)(function))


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
