"""How many threads a call may use, and keeping the linear algebra library from adding its own."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _native_pools() -> ThreadpoolController:
    return ThreadpoolController()


def thread_limit() -> int:
    """The least of the cores, ``OMP_NUM_THREADS``, threadpoolctl's limit and joblib's."""
    from joblib import cpu_count  # slow to import, and small jobs never come here
    from joblib.parallel import get_active_backend

    limits = [cpu_count(), *(pool["num_threads"] for pool in _native_pools().info())]
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if stated.isdigit():
        limits.append(int(stated))
    _, jobs = get_active_backend()
    if jobs is not None and jobs > 0:
        limits.append(jobs)
    return max(1, min(limits))


_blas_is_limited = threading.Lock()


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
        with _native_pools().select(user_api="blas").limit(limits=1):
            yield
    finally:
        _blas_is_limited.release()
