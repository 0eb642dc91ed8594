"""The paper's measures of a model on its test rows."""

from dataclasses import dataclass

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.splits.options import MethodName

DISPOSABLE_MISS = 0.15
SMALLEST_DIVISOR = 1e-100


@dataclass(frozen=True)
class TestScores:
    rmse: float
    mape: float | None
    r2: float | None
    disposable: bool | None

    def beats(self, other: "TestScores") -> bool:
        """Better in every measure that both have."""
        lower = [(self.rmse, other.rmse), (self.mape, other.mape), (other.r2, self.r2)]
        return all(a < b for a, b in lower if a is not None and b is not None)


def touches_zero(target: FloatArray) -> bool:
    return bool(target.min() < SMALLEST_DIVISOR and target.max() > -SMALLEST_DIVISOR)


def root_mean_square(errors: FloatArray) -> float:
    return float(np.hypot.reduce(errors, initial=0.0) / np.sqrt(len(errors)))


def score_test(real: FloatArray, predicted: FloatArray, relative: bool) -> TestScores:
    rmse, spread = root_mean_square(predicted - real), root_mean_square(real - real.mean())
    varies = real.min() < real.max() and spread > SMALLEST_DIVISOR * rmse
    r2 = 1 - (rmse / spread) ** 2 if varies else None
    if not relative:
        return TestScores(rmse, None, r2, None)
    misses = np.abs((predicted - real) / real)
    return TestScores(rmse, 100 * float(misses.mean()), r2, bool(misses.max() >= DISPOSABLE_MISS))


def winner(scores: dict[MethodName, TestScores]) -> MethodName | None:
    """The method that beats every other, or None for a draw."""
    for name, own in scores.items():
        if all(own.beats(other) for rival, other in scores.items() if rival != name):
            return name
    return None
