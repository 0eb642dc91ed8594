"""Compile the kernels ahead of the first request, as when an image is built."""

from typing import get_args

import numpy as np

from tagsift.splits.options import MethodName
from tagsift.splits.run import split


def warm_up() -> None:
    wide = np.random.default_rng(0).normal(size=(20, 70))
    for method in get_args(MethodName):
        split(wide, "x0", method=method, clusters=2)
