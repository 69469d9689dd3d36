"""Compiled kernels on the disk.

Numba's own cache misses an edit to a callee in another file, and will not read a folder that it
cannot write. Its index can also pair one process's signature with another's code. Here each file
is named by all that its code depends on, and there is no index.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from rlgdm.errors import InputError
from rlgdm.files.disk import write_atomically


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


@cache
def _digest(folder: Path) -> str:
    """Of all that a kernel may call, which is its own folder and `compiled.py`."""
    sources = [Path(__file__).with_name("compiled.py"), *sorted(folder.glob("*.py"))]
    return _hashed(b"".join(path.read_bytes() for path in sources))


class KernelCache(caching.NullCache):  # type: ignore[misc]
    unsaved = False  # whether this process compiled anything that no folder would take

    def __init__(self, function: Callable[..., Any]) -> None:
        source = Path(function.__code__.co_filename)
        usual = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        self._folders = [
            Path(locator(function, str(source)).get_cache_path())
            for locator in ([caching.UserProvidedCacheLocator] if numba.config.CACHE_DIR else usual)
        ]
        self._kernel, self._sources = f"{source.stem}.{function.__name__}", source.parent

    def _name(self, signature: Any, codegen: Any) -> str:
        tools = sys.version_info[:2], numba.__version__, llvmlite.__version__
        key = _hashed(repr((tools, codegen.magic_tuple(), [*map(str, signature)])).encode())
        return f"{self._kernel}.{_digest(self._sources)}.{key}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        # All that running needs of `context.refresh()`, which imports the whole compiler.
        rtsys.initialize(context)
        for folder in self._folders:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                content = (folder / self._name(signature, context.codegen())).read_bytes()
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """With nowhere to write, the next launch compiles again."""
        content = serialize.dumps(compiled._reduce())
        for folder in self._folders:
            with suppress(OSError, InputError):
                folder.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / self._name(signature, compiled.codegen), content)
                for path in folder.glob(f"{self._kernel}.*.nbc"):
                    if _digest(self._sources) not in path.name:
                        path.unlink(missing_ok=True)
                return
        KernelCache.unsaved = True
