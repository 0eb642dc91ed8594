"""What each input of a model does to the target, over time and at rest."""

import math

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.models.memory import LONGEST_TRACE, feedback_memory, lag_memory, steps_until
from tagsift.models.model import Model, ModelInput
from tagsift.models.simulate import respond
from tagsift.schema import Schema

SETTLED = 0.005  # a step response is shown until this share of its travel is left
TRACE_WORK = 1_000_000_000  # multiplications that all step responses together may take
SHORTEST_TRACE = 10
SHOWN_POINTS = 200
EFFECT_POINTS = 21
SMALL_STEP = 0.1  # of the trained range, to either side of the mean
DELAYS_TRIED = 64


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


@np.errstate(all="ignore")
def input_responses(model: Model) -> list[InputResponse]:
    longest = min(LONGEST_TRACE, TRACE_WORK // model.cost)
    shared = feedback_memory(model.a) + SHORTEST_TRACE
    rests = [_at_rest(_alone(model, source), source.mean) for source in model.inputs]
    total = model.intercept / model.a_sum + sum(rests)
    responses = []
    for source, own in zip(model.inputs, rests, strict=True):
        part = _with_others_at_rest(model, source, total - own)
        responses.append(_response(part, min(shared + lag_memory(part.lags), longest)))
    return responses


def _alone(model: Model, source: ModelInput) -> Model:
    """The paths of one input, and nothing else."""
    fields = {"inputs": [source], "intercept": 0.0, "products": [], "curve": None}
    return model.model_copy(update=fields)


def _with_others_at_rest(model: Model, source: ModelInput, level: float) -> Model:
    """A model whose first input is `source`. Others remain only as factors of products."""
    names = {factor.input for factor in model.factors} - {source.name}
    others = [each.model_copy(update={"lags": []}) for each in model.inputs if each.name in names]
    return model.model_copy(update={"inputs": [source, *others], "intercept": level * model.a_sum})


def _run(part: Model, values: FloatArray) -> FloatArray:
    output = respond(part, lambda each: values if each is part.inputs[0] else np.array([each.mean]))
    return np.nan_to_num(output)


def _at_rest(part: Model, value: float) -> float:
    return float(_run(part, np.array([value]))[0])


def _response(part: Model, length: int) -> InputResponse:
    source = part.inputs[0]
    step, gain = _unit_step(part, length)
    step = step[: max(steps_until(step, SETTLED), SHORTEST_TRACE)]
    wait, time_constant, misfit = _closest_first_order(step, gain)
    points = np.unique(np.linspace(0, len(step) - 1, SHOWN_POINTS).round().astype(int))
    before = sorted({0, source.delay - 1}) if source.delay else []
    values = np.nan_to_num(np.linspace(source.low, source.high, EFFECT_POINTS))
    # A gap after each value makes the next start from rest.
    settled = _run(part, np.column_stack([values, np.full(len(values), np.nan)]).ravel())[::2]
    return InputResponse(
        name=source.name,
        gain=gain,
        delay=source.delay + wait,
        time_constant=time_constant,
        misfit=misfit,
        step_samples=before + (source.delay + points).tolist(),
        step_response=[0.0] * len(before) + step[points].tolist(),
        input_values=values.tolist(),
        settled_values=settled.tolist(),
    )


def _unit_step(part: Model, length: int) -> tuple[FloatArray, float]:
    """The response for each unit of a step, from the end of the delay on, and where it settles."""
    source = part.inputs[0]
    if part.is_linear:
        part, before, after = _alone(part, source), 0.0, 1.0
    else:
        reach = SMALL_STEP * (source.high - source.low) or 1.0
        before, after = source.mean - reach, source.mean + reach
    output = _run(part, np.concatenate([[before], np.full(length, after), [np.nan, after]]))
    moves = np.nan_to_num((output - output[0]) / (after - before))
    return moves[1:-2], float(moves[-1])


def _closest_first_order(step: FloatArray, gain: float) -> tuple[int, float, float]:
    """Delay, time constant and misfit of the lag with this gain that is closest to a response."""
    left = 1 - step / gain
    # The area between a response and its gain is the delay plus the lag's pole / (1 − pole).
    ratio = left[-1] / left[-2]
    area = max(left.sum() + (left[-1] * ratio / (1 - ratio) if 0 < ratio < 1 else 0), 0)
    if not area < LONGEST_TRACE**2 or not np.isfinite(left).all():
        return 0, 0.0, float(step.any())
    t = np.unique(np.geomspace(1, len(step), SHOWN_POINTS).round().astype(int)) - 1
    delays = np.unique(np.linspace(0, min(area + 1e-6, len(step)), DELAYS_TRIED).astype(int))
    poles = np.where(area - delays > 1e-6, (area - delays) / (1 + area - delays), 0)
    lags_left = poles[:, None] ** np.maximum(t + 1 - delays[:, None], 0)
    misfits = np.abs(lags_left - left[t]).max(axis=1) / max(np.abs(1 - left).max(), 1)
    best = int(np.argmin(misfits))
    time_constant = -1 / math.log(poles[best]) if poles[best] > 0 else 0.0
    return int(delays[best]), time_constant, float(misfits[best])
