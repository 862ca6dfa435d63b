"""How many threads a call may use, and keeping the linear algebra library from adding its own."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _native_pools() -> ThreadpoolController:
    return ThreadpoolController()


# While BLAS is held to one thread: the lock, and how many threads its pools had before.
_blas_is_limited = threading.Lock()
_threads_before: list[int] = []
_is_confined = ContextVar("is_confined", default=False)


def thread_limit() -> int:
    """The least of the cores, ``OMP_NUM_THREADS``, threadpoolctl's limit and joblib's."""
    if _is_confined.get():
        return 1
    from joblib import cpu_count  # slow to import, and small jobs never come here
    from joblib.parallel import get_active_backend

    limits = [cpu_count(), *(_threads_before or _pool_sizes())]
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if stated.isdigit():
        limits.append(int(stated))
    _, jobs = get_active_backend()
    if jobs is not None and jobs > 0:
        limits.append(jobs)
    return max(1, min(limits))


def _pool_sizes() -> list[int]:
    return [pool.num_threads for pool in _native_pools().lib_controllers]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run small matrix products on one thread: on a busy machine, more are ten times slower.

    The limit is the whole process's, and only the thread that set it can lift it. So one caller
    at a time sets it and lifts it. Callers that overlap with that one leave it alone.
    """
    if not _blas_is_limited.acquire(blocking=False):
        yield
        return
    try:
        _threads_before[:] = _pool_sizes()
        with _native_pools().select(user_api="blas").limit(limits=1):
            yield
    finally:
        _threads_before.clear()
        _blas_is_limited.release()


@contextmanager
def one_thread() -> Iterator[None]:
    """Start no threads of our own either, as when the other cores have work already."""
    token = _is_confined.set(True)
    try:
        with one_blas_thread():
            yield
    finally:
        _is_confined.reset(token)
