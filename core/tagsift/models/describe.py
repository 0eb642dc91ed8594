"""A model as an engineer reads it: its equation, step responses, and the history it needs."""

import math

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.models.equation import equation
from tagsift.models.model import Model, ModelInput, slowest_pole
from tagsift.models.simulate import combine, effect, settled_gain
from tagsift.schema import Schema
from tagsift.tables.grid_rules import GridRules

FORGOTTEN = 1e-7  # of an input's swing; older rows can move a prediction no more than this
SETTLED = 0.005  # a step response is shown until this share of its travel is left
TRACE_WORK = 1_000_000_000  # multiplications that all step responses together may take
LONGEST_TRACE = 1_000_000
SHOWN_POINTS = 200
EFFECT_POINTS = 21
UNEVEN_MARGIN = 1.5  # uneven rows come faster at times than on average


class InputResponse(Schema):
    """What one input does, with the others held at their means."""

    name: str
    gain: float
    """Settled change of the target for one unit of the input, around the input's mean."""
    delay: int
    time_constant: float
    """With `gain` and `delay`, the first-order lag closest to the step response. In samples."""
    misfit: float
    """The largest gap between the two, as a share of the response's peak."""
    step_samples: list[int]
    step_response: list[float]
    """Change of the target, so many samples after the input rose by one unit."""
    input_values: list[float]
    settled_values: list[float]
    """The target once the input has stood at each of `input_values`, across its trained range."""


class ModelDescription(Schema):
    equation: str
    responses: list[InputResponse]
    history_samples: int
    """The latest prediction depends on this many samples, its own included."""
    history_rows: int
    """Send this many latest rows, and the last prediction equals that of a whole record."""
    history_seconds: float | None
    """The same as a stretch of time, which is the surer guide where rows are unevenly spaced."""
    history_measurements: int
    """With the bias update, also send this many target values, each with its own history."""


def describe(model: Model) -> ModelDescription:
    samples, step = history_samples(model), model.grid.sample_seconds
    return ModelDescription(
        equation=equation(model),
        responses=[input_response(model, source) for source in model.inputs],
        history_samples=samples,
        history_rows=math.ceil(samples * _rows_per_sample(model.grid)),
        history_seconds=step and samples * step,
        history_measurements=_decay_steps(1 - model.bias.gain) + 1,
    )


def history_samples(model: Model) -> int:
    # The first rows may fall in a gap that a longer record would have held a value over, and
    # the first and the last interval of an uneven record may be cut short.
    cut_short = 0 if model.grid.placement == "nearest" else 2
    return cut_short + max(
        source.delay + _memory(model, source) + model.grid.longest_hold(source.name)
        for source in model.inputs
    )


def _rows_per_sample(rules: GridRules) -> float:
    if rules.sample_seconds is None or rules.placement == "nearest":
        return 1
    rows = rules.sample_seconds / (rules.row_seconds or rules.sample_seconds)
    return max(1, UNEVEN_MARGIN * rows)


def input_response(model: Model, source: ModelInput) -> InputResponse:
    step = _unit_step(model, source)
    shown = step[: max(_reach(step, SETTLED), 10)] * _slope(model, source)
    shown = np.nan_to_num(shown)
    gain = float(np.nan_to_num(settled_gain(source, model) * _slope(model, source)))
    wait, time_constant, misfit = closest_first_order(shown, gain)
    points = np.unique(np.linspace(0, len(shown) - 1, SHOWN_POINTS).round().astype(int))
    before = sorted({0, source.delay - 1}) if source.delay else []
    values = np.linspace(source.low, source.high, EFFECT_POINTS)
    return InputResponse(
        name=source.name,
        gain=gain,
        delay=source.delay + wait,
        time_constant=time_constant,
        misfit=misfit,
        step_samples=before + (source.delay + points).tolist(),
        step_response=[0.0] * len(before) + shown[points].tolist(),
        input_values=values.tolist(),
        settled_values=np.nan_to_num(settled_output(model, source, values)).tolist(),
    )


def settled_output(model: Model, source: ModelInput, values: FloatArray) -> FloatArray:
    """The target at rest, for each value of one input, with the others at their means."""
    effects = {
        each.name: settled_gain(each, model) * (values if each is source else np.array([each.mean]))
        for each in model.inputs
    }
    return combine(model, effects)


def closest_first_order(step: FloatArray, gain: float) -> tuple[int, float, float]:
    """Delay, time constant and misfit of the lag with this gain that is closest to a response."""
    peak = np.abs(step).max()
    if gain == 0 or peak == 0:
        return 0, 0.0, float(peak > 0)
    t = np.unique(np.geomspace(1, len(step), SHOWN_POINTS).round().astype(int)) - 1
    # The area between a response and its gain is the delay plus the lag's own pole / (1 − pole).
    area = max(float(np.sum(1 - step / gain)), 0.0)
    area += _tail_area(1 - step[-2:] / gain)
    delays = np.unique(np.linspace(0, min(area + 1e-6, len(step)), 64).astype(int))
    rest = np.maximum(area - delays, 0)
    poles = np.where(rest > 1e-6, rest / (1 + rest), 0)
    lags = 1 - poles[:, None] ** np.maximum(t + 1 - delays[:, None], 0)
    misfits = np.abs(gain * lags - step[t]).max(axis=1) / peak
    best = int(np.argmin(misfits))
    time_constant = -1 / math.log(poles[best]) if poles[best] > 0 else 0.0
    return int(delays[best]), time_constant, float(misfits[best])


def _tail_area(last_two: FloatArray) -> float:
    ratio = last_two[1] / last_two[0] if last_two[0] else 0
    return float(last_two[1] * ratio / (1 - ratio)) if 0 < ratio < 1 else 0.0


def _slope(model: Model, source: ModelInput) -> float:
    """How the curve and the products scale an input's effect, over the middle of its range."""
    reach = (source.high - source.low) / 10
    linear = 2 * reach * settled_gain(source, model)
    if model.is_linear or linear == 0:
        return 1.0
    ends = settled_output(model, source, source.mean + np.array([-reach, reach]))
    return float((ends[1] - ends[0]) / linear)


def _unit_step(model: Model, source: ModelInput) -> FloatArray:
    """The input's effect after a unit step, counted from the end of its delay."""
    step = np.ones(min(2 * _rough_memory(model, source) + 10, _longest_trace(model)) + 1)
    step[0] = 0
    return effect(source.model_copy(update={"delay": 0}), model.a, step)[1:]


def _longest_trace(model: Model) -> int:
    return min(LONGEST_TRACE, TRACE_WORK // model.cost)


def _memory(model: Model, source: ModelInput) -> int:
    rough = _rough_memory(model, source)
    if 2 * rough > _longest_trace(model):
        return 2 * rough
    return _reach(_unit_step(model, source), FORGOTTEN)


def _rough_memory(model: Model, source: ModelInput) -> int:
    pole = max(slowest_pole(model.a), *(lag.pole for lag in source.lags))
    return _decay_steps(pole) + max(len(lag.b) for lag in source.lags) + len(model.a)


def _decay_steps(pole: float) -> int:
    return math.ceil(math.log(FORGOTTEN) / math.log(pole)) if 0 < pole < 1 else 0


def _reach(step: FloatArray, share: float) -> int:
    """Samples until no more than this share of a step response's travel is left."""
    with np.errstate(all="ignore"):
        left = np.cumsum(np.abs(np.diff(step, prepend=0))[::-1])
        return max(int(np.sum(left > share * left[-1])), 1)
