"""Where searches run when there are many: in processes on this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import LifoQueue
from typing import Any, NamedTuple

from .errors import InputError

CONNECTING_SECONDS = 10
# loky would take a compilation or a large problem for a leak, and restart the worker.
NO_LEAK_CHECK = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}

_stop: Any = threading.Event()  # in a local worker, one that its parent sets


class Workers(NamedTuple):
    executor: Executor
    slots: int  # for tasks that run at once
    stop: Callable[[], None] | None = None  # asks running tasks to end early, where they can hear


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def asked_to_stop() -> bool:
    """For a task to poll."""
    return bool(_stop.is_set())


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever to hand in its result."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _begin(stop: Any) -> None:
    global _stop
    _stop = stop
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer


class _Processes(ThreadPoolExecutor):
    """A pool for each process, so that one that dies takes only its own task with it.

    Unlike the standard library's, loky's processes do not run the user's script again.
    """

    def __init__(self, count: int) -> None:
        from loky.backend import get_context

        super().__init__(count)
        self.stop = get_context().Event()
        self._idle = LifoQueue[Any]()
        self._pools: list[Any] = []
        for _ in range(count):
            self._add_pool()

    def _add_pool(self) -> None:
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(1, initializer=_begin, initargs=[self.stop], env=NO_LEAK_CHECK)
        self._pools.append(pool)
        self._idle.put(pool)

    def _run[Value](self, task: Callable[..., Value], *arguments: Any, **keywords: Any) -> Value:
        from loky.process_executor import BrokenProcessPool

        pool = self._idle.get()
        try:
            future: Future[Value] = pool.submit(task, *arguments, **keywords)
            if isinstance(fault := future.exception(), BrokenProcessPool):
                raise fault
        except (BrokenProcessPool, OSError) as error:
            self._add_pool()
            raise ChildProcessError(f"a worker process failed: {error}") from error
        self._idle.put(pool)
        return future.result()

    def submit[Value](
        self, task: Callable[..., Value], /, *given: Any, **named: Any
    ) -> Future[Value]:
        return super().submit(self._run, task, *given, **named)

    def close(self) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        self.stop.set()
        for pool in self._pools:
            pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError("a cluster needs Dask: install the extra rlgdm[cluster]") from None
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, CONNECTING_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        # Not pure: a search against the clock ends differently each time.
        yield Workers(client.get_executor(pure=False), max(sum(client.nthreads().values()), 1))


@contextmanager
def workers(count: int, cluster: str | None = None) -> Iterator[Workers]:
    """So many processes or, given a scheduler's address, its workers. Leaving drops every task."""
    if cluster is not None:
        with _cluster(cluster) as found:
            yield found
        return
    processes = _Processes(count)
    try:
        yield Workers(processes, count, processes.stop.set)
    finally:
        processes.close()
