"""The step and phase of a series of times. All times are sorted, distinct microseconds."""

import numpy as np

from tagsift.arrays import FloatArray, IntArray
from tagsift.tables.clock import SECOND

DAY = 86400 * SECOND
UNITS = (DAY, 3600 * SECOND, 60 * SECOND, SECOND, 100_000, 10_000, 1000)
ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800)
ROUND_STEPS = (1, 1000, 10_000, 100_000, 500_000, *(s * SECOND for s in ROUND_SECONDS), DAY)
PHASE_BINS = 20
MOST_TIMES_JUDGED = 200_000


def distinct(ticks: IntArray) -> IntArray:
    ordered = np.sort(ticks, kind="stable")
    return ordered[np.diff(ordered, prepend=ordered[:1] - 1) > 0]


def regular_step(ticks: IntArray) -> int | None:
    """The period of times that keep to a beat, through jitter, drift and holes; else None."""
    gaps = np.diff(ticks)
    if len(gaps) == 0:
        return None
    shortest = int(gaps.min())
    usual = int(np.quantile(gaps, 0.5, method="lower"))
    if usual == shortest and not (gaps % usual).any():
        return usual
    # Heavy jitter blurs the gaps twice as much as the times, so a round step is tried on those.
    nominal = _nearest_round(usual)
    is_near = abs(nominal - usual) < usual / 10
    if is_near and abs(_mean_phase(ticks, nominal)) > 0.2 + 3 / np.sqrt(len(ticks)):
        return nominal
    if _keeps_beat(gaps, usual):
        return _refined(ticks, gaps, usual)
    # Tags logged on change skip most beats of their scan. Whole seconds alone prove no scan.
    for beat in (int(np.quantile(gaps, 0.1, method="lower")), shortest):
        if usual <= beat * (30 if beat > SECOND else 5) and _keeps_beat(gaps, beat):
            return _refined(ticks, gaps, beat)
    return None


def round_step(ticks: IntArray) -> int:
    """A round step no longer than the usual gap, for times that keep no beat."""
    usual = np.median(np.diff(ticks)) if len(ticks) > 1 else SECOND
    if usual >= DAY:
        return int(usual // DAY) * DAY
    return max(step for step in ROUND_STEPS if step <= usual)


def _nearest_round(step: float) -> int:
    return min(ROUND_STEPS, key=lambda candidate: abs(candidate - step))


def _keeps_beat(gaps: IntArray, step: int) -> bool:
    beats = gaps[:: 1 + len(gaps) // MOST_TIMES_JUDGED] / step
    agreement = np.mean(np.cos(2 * np.pi * beats) * (beats > 0.25))
    return bool(agreement > min(0.6, 0.12 + 2 / np.sqrt(len(beats))))


def _refined(ticks: IntArray, gaps: IntArray, rough: int) -> int:
    """The roundest step near `rough` that the times do not drift away from."""
    short = gaps[gaps < 3.5 * rough]
    mean = float(short.sum() / np.rint(short / rough).sum())
    rounded = [_nearest_round(mean), *(round(mean / unit) * unit for unit in UNITS)]
    steps = [step for step in rounded if abs(step - mean) < 0.03 * mean] + [round(mean)]
    locks = [abs(_mean_phase(ticks, step)) for step in steps]
    if max(locks) > 0.4:
        return next(s for s, lock in zip(steps, locks, strict=True) if lock >= 0.9 * max(locks))
    # A logger that waits a step after each scan keeps only a nominal beat.
    return steps[0]


def _mean_phase(ticks: IntArray, step: int) -> complex:
    judged = ticks[:: 1 + len(ticks) // MOST_TIMES_JUDGED]
    return complex(np.exp(2j * np.pi * (judged % step / step)).mean())


def phase(ticks: IntArray, step: int) -> int:
    """Where in each step the times usually fall."""
    offsets = ticks % step
    if (offsets == offsets[0]).all():
        return int(offsets[0])
    centre = round(np.angle(_mean_phase(ticks, step)) / (2 * np.pi) * step)
    errors = _errors(ticks, step, centre)
    usual = (centre + int(np.quantile(errors, 0.5, method="lower"))) % step
    # Jitter blurs the phase, so a round one within the blur is as good and reads better.
    blur = 4 * np.median(np.abs(errors)) / np.sqrt(len(ticks))
    for unit in (step, *UNITS):
        if unit <= step and abs(round(usual / unit) * unit - usual) <= min(blur * 2, step / 20):
            return round(usual / unit) * unit % step
    return usual


def _errors(ticks: IntArray, step: int, phase: int) -> IntArray:
    return (ticks - phase + step // 2) % step - step // 2


def quietest_cut(ticks: IntArray, step: int, phase: int) -> int:
    """How long after its stamp to end a sample so that jitter seldom crosses the end."""
    counts = np.bincount((ticks - phase) % step * PHASE_BINS // step, minlength=PHASE_BINS)
    cuts = np.arange(1, PHASE_BINS)
    crossings: FloatArray = counts[cuts - 1] + counts[cuts] + np.abs(cuts / PHASE_BINS - 0.5)
    return step * int(cuts[np.argmin(crossings)]) // PHASE_BINS


def jitter(ticks: IntArray, step: int, phase: int) -> int:
    """How late a time may be and still belong to its beat: the scatter, or one scan's length."""
    errors = np.abs(_errors(ticks, step, phase))
    scatter = min(1.2 * np.quantile(errors, 0.999), 5 * np.median(errors))
    return int(min(step / 2, scatter + min(step / 20, 3 * SECOND)))


def sample_numbers(ticks: IntArray, step: int, phase: int, late: int) -> IntArray:
    """Sample `n` is stamped `phase + n * step`, and takes the times up to `late` after that."""
    return -((phase + late - ticks) // step)
