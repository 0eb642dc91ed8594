"""Spread whole jobs over the cores, each on one thread.

That is faster than threads within each small job, and a sum then has one order on any machine.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import sklearn.cluster  # noqa: F401  (loads the libraries that the controller must find)
from numba import config
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

FEWEST_VALUES_FOR_THREADS = 20_000


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def on_cores(job: Callable[[Item], Result], items: Sequence[Item], values: int) -> list[Result]:
    """`job` of each item. `values` is the size of a job's data: small ones stay on this thread."""

    def alone(item: Item) -> Result:
        with _controller().limit(limits=1, user_api="openmp"):  # this limit is per thread
            return job(item)

    with _controller().limit(limits=1):
        if values < FEWEST_VALUES_FOR_THREADS or len(items) == 1:
            return [job(item) for item in items]
        with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:
            return list(pool.map(alone, items))
