"""Plants built to break the verdict, each with its known inputs, delays and gains."""

from dataclasses import replace

import numpy as np

from tagsift.plants import FAMILIES, Family, Plant, lag, operated, simulate, steps, tag

ROWS = 20_000


def _plant(moves, output, delays, gains):
    named = [{tag(i): value for i, value in truth.items()} for truth in (delays, gains)]
    return Plant(moves + 20, output + 50, *named, {}, [], np.zeros(len(output), bool))


def _moves(rng, rows=ROWS, inputs=10):
    throughput = operated(rng, rows)
    return np.column_stack([operated(rng, rows) + 0.4 * throughput for _ in range(inputs)])


def _disturbance(rng, rows=ROWS):
    return 0.5 * steps(rng, rows, 400, 2500) + 0.2 * rng.normal(size=rows)


def _pole(rng, longest=8):
    return np.exp(-1 / rng.uniform(2, longest))


def closed_loop(seed):
    """A PI controller moves u00 to hold the output at a moving set point; u01 disturbs it."""
    rng = np.random.default_rng(seed)
    moves, delay, pole = _moves(rng), int(rng.integers(2, 10)), _pole(rng, 15)
    load = 0.8 * lag(moves[:, 1], _pole(rng), 6) + _disturbance(rng)
    set_point, output = 0.7 * steps(rng, ROWS, 150, 900), np.zeros(ROWS)
    valve, state, integral = np.zeros(ROWS), 0.0, 0.0
    for t in range(ROWS):
        state = pole * state + (1 - pole) * valve[t - delay]
        output[t] = state + load[t]
        error = set_point[t] - output[t - seed % 2]  # every other controller is a sample late
        integral += 0.25 / (delay + 4) * error
        valve[t] = 0.4 * error + integral
    moves[:, 0] = valve
    return _plant(moves, output, {0: delay, 1: 6}, {0: 1.0, 1: 0.8})


def second_order(seed):
    """u00 acts through two equal lags; u01 first moves the output the wrong way."""
    rng = np.random.default_rng(seed)
    moves, (first, second) = _moves(rng), rng.integers(1, 20, 2).tolist()
    pole = _pole(rng, 12)
    inverse = 1.8 * lag(moves[:, 1], np.exp(-1 / 20), second) - 0.8 * lag(moves[:, 1], 0.6, second)
    output = lag(lag(moves[:, 0], pole, first), pole) + inverse + _disturbance(rng)
    return _plant(moves, output, {0: first, 1: second}, {0: 1.0, 1: 1.0})


def grade_change(seed):
    """The gain of u00 is 0.5 on one grade and 1.5 on the other; the truth is their mean."""
    rng = np.random.default_rng(seed)
    moves, grade = _moves(rng), np.arange(ROWS) // 1250 % 2
    output = (0.5 + grade) * lag(moves[:, 0], _pole(rng), 5) - lag(moves[:, 1], _pole(rng), 12)
    return _plant(moves, output + 2 * grade + _disturbance(rng), {0: 5, 1: 12}, {0: 1.0, 1: -1.0})


def compressed(seed):
    """The historian keeps a value only once it has moved, and draws lines between those."""
    plant = simulate(FAMILIES["drift"], seed)

    def redrawn(values):
        band, kept = 0.15 * values.std(), [0]
        for t, value in enumerate(values.tolist()):
            if abs(value - values[kept[-1]]) > band:
                kept += [t - 1, t] if kept[-1] < t - 1 else [t]
        return np.interp(np.arange(len(values)), kept, values[kept])

    inputs = np.column_stack([redrawn(column) for column in plant.inputs.T])
    return replace(plant, inputs=inputs, output=redrawn(plant.output))


def lab_year(seed):
    """A year of minutes with a held lab value every 480 ± 60, some retested, some mistyped."""
    rng = np.random.default_rng(seed)
    plant = simulate(Family(drivers=3, drift=0.3, noise=0.15), seed, 525_600, 10)
    at = np.cumsum(rng.integers(420, 541, 1000))
    at = np.sort(np.append(at, rng.choice(at, 50, replace=False) + rng.integers(20, 60, 50)))
    values = plant.output[at].round(2)
    mistyped = rng.choice(len(at), 15, replace=False)
    values[mistyped] *= rng.choice([10, 0.1, 1.5], 15)
    latest = np.searchsorted(at, np.arange(len(plant.output)), side="right") - 1
    return replace(plant, output=np.where(latest >= 0, values[latest], np.nan))


def long_lags(seed):
    return simulate(Family(drift=0.5, max_delay=300, max_time_constant=150), seed, 50_000)


def hundred_inputs(seed):
    return simulate(FAMILIES["drift"], seed, ROWS, 100)


def five_hundred_rows(seed):
    return simulate(Family(drivers=2, max_delay=8, drift=0.5), seed, 500, 8)


HARD_PLANTS = {
    make.__name__: make
    for make in (
        closed_loop,
        second_order,
        grade_change,
        compressed,
        lab_year,
        long_lags,
        hundred_inputs,
        five_hundred_rows,
    )
}
