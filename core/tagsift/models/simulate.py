"""Run a model free, on samples of its grid."""

from collections.abc import Mapping

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.models.filters import delayed, first_order, transfer
from tagsift.models.model import Curve, Factor, Model, ModelInput


def simulate(model: Model, inputs: Mapping[str, FloatArray]) -> FloatArray:
    """One value per sample; NaN where an input's delayed value is missing."""
    effects = {
        source.name: effect(source, model.a, valid(source, inputs[source.name]))
        for source in model.inputs
    }
    return combine(model, effects)


def valid(source: ModelInput, values: FloatArray) -> FloatArray:
    """Without the values that are no measurement of a running plant."""
    if source.valid_low is not None:
        values = np.where(values < source.valid_low, np.nan, values)
    if source.valid_high is not None:
        values = np.where(values > source.valid_high, np.nan, values)
    return values


def effect(source: ModelInput, a: list[float], values: FloatArray) -> FloatArray:
    """What one input adds to the model's linear part."""
    arriving = delayed(values, source.delay)
    total = np.zeros(len(values))
    with np.errstate(all="ignore"):
        for lag in source.lags:
            total += transfer(first_order(arriving, lag.pole), lag.b, a)
    return total


def settled_gain(source: ModelInput, model: Model) -> float:
    """The effect of an input that has stood at 1 for ever."""
    return sum(sum(lag.b) for lag in source.lags) / model.a_sum


def combine(model: Model, effects: Mapping[str, FloatArray]) -> FloatArray:
    """From the inputs' effects to the target. What overflows has no value."""
    with np.errstate(all="ignore"):
        total = np.asarray(sum(effects.values(), model.intercept / model.a_sum))
        for product in model.products:
            term: FloatArray | float = product.weight
            for factor in product.factors:
                term = term * bounded(factor, effects[factor.input])
            total = total + term
        if model.curve:
            total = along(model.curve, total)
    return np.where(np.isfinite(total), total, np.nan)


def bounded(factor: Factor, values: FloatArray) -> FloatArray:
    return np.clip(values, factor.low, factor.high) - factor.center


def along(curve: Curve, values: FloatArray) -> FloatArray:
    x, y = np.array(curve.x), np.array(curve.y)
    line = np.searchsorted(x[1:-1], values)
    return np.asarray(y[line] + (np.diff(y) / np.diff(x))[line] * (values - x[line]))
