"""BLAS on one thread: its own would fight ours, and their number changes the order of sums and so the last digits."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    with _controller().limit(limits=1, user_api="blas"):
        yield


def blas_kernels() -> list[str]:
    libraries = _controller().select(user_api="blas").info()
    return sorted({f"{library['internal_api']} {library.get('architecture', '')}" for library in libraries})
