"""How close a simulation is to the measurements."""

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.schema import Schema


class Scores(Schema):
    """A score is null where it is undefined, as with no values or a constant target."""

    rmse: float | None
    """Root mean squared error, in the target's unit."""
    correlation: float | None
    fit: float | None
    """1 − rmse / the target's standard deviation: 1 is perfect, and 0 as good as its mean."""


def score(measured: FloatArray, simulated: FloatArray) -> Scores:
    """Score the positions where both have a value."""
    both = np.isfinite(measured) & np.isfinite(simulated)
    if not both.any():
        return Scores(rmse=None, correlation=None, fit=None)
    measured, simulated = measured[both], simulated[both]
    with np.errstate(all="ignore"):
        rmse = np.sqrt(np.mean((measured - simulated) ** 2))
        measured, simulated = _centered(measured), _centered(simulated)
        spread = np.sqrt(np.mean(measured**2))
        correlation = np.mean(measured * simulated) / (spread * np.sqrt(np.mean(simulated**2)))
        return Scores(
            rmse=_finite(rmse),
            correlation=_finite(np.clip(correlation, -1, 1)),
            fit=_finite(1 - rmse / spread),
        )


def _centered(values: FloatArray) -> FloatArray:
    # Taking the first value off first leaves a constant series at exactly zero.
    moved = values - values[0]
    return np.asarray(moved - moved.mean())


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
