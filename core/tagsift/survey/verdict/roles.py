"""Tags that a soft sensor would not have when it runs, or that have nothing to show."""

from typing import Literal

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.tables.held import changes

Role = Literal["input", "copy", "lab_result", "follower", "constant", "empty"]

FEWEST_SHARED = 10
SAME_SAMPLE_SHARE = 0.8


def is_copy(tag: FloatArray, target: FloatArray) -> bool:
    """Whether the tag is the target again, rescaled, rounded or read by a second instrument.

    Both are given at the target's healthy measurements.
    """
    both = ~np.isnan(tag)
    tag, target = tag[both], target[both]
    if len(tag) < FEWEST_SHARED:
        return False
    unexplained = _unexplained(tag, target)
    if unexplained > 0.01:
        return False
    same_scale = float(np.sqrt(np.mean((tag - target) ** 2))) < 0.1 * float(target.std())
    # A cause may track the target closely, but it does not share the target's own jitter.
    same_jitter = _unexplained(np.diff(tag), np.diff(target)) < 0.02
    return unexplained < 1e-5 or same_scale or (same_jitter and unexplained < 1e-3)


def is_same_sample(tag: FloatArray, sampled_at: IntArray) -> bool:
    """Whether the tag only gets a new value when a lab target does, or at a steady time from it."""
    news = changes(tag)[1:]
    if not FEWEST_SHARED <= len(news) <= len(sampled_at) / SAME_SAMPLE_SHARE:
        return False
    period = float(np.median(np.diff(sampled_at)))
    latest = np.searchsorted(sampled_at, news + period / 2, side="right") - 1
    offsets = news - sampled_at[np.maximum(latest, 0)]
    usual = np.median(offsets)
    together = np.mean(np.abs(offsets - usual) <= period / 20)
    return bool(together >= SAME_SAMPLE_SHARE and abs(usual) <= period / 4)


def _unexplained(first: FloatArray, second: FloatArray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(1 - (first @ second) ** 2 / ((first @ first) * (second @ second) + 1e-300))
