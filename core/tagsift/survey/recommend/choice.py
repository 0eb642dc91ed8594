"""Try the families, simplest first, and move on to a richer one only if it is clearly better."""

from collections.abc import Callable, Iterable

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.survey.recommend.families.arx import arx
from tagsift.survey.recommend.families.curved import curved
from tagsift.survey.recommend.families.filtered import filtered, wide, without_idle_inputs
from tagsift.survey.recommend.families.nonlinear import products, squares
from tagsift.survey.recommend.families.simple import first_order, static
from tagsift.survey.recommend.training import Training
from tagsift.survey.recommend.trial import Trial

# Linear models, simplest first. The last has every input.
FAMILIES: list[Callable[[Training], Trial | None]] = [static, first_order, arx, filtered, wide]
# Each adds something nonlinear to a linear model.
EXTENSIONS: list[Callable[[Training, Trial], Trial | None]] = [squares, products]

FEWEST_FOR_NONLINEAR = 50
BLOCKS = 10
# Ratios of cross-validated errors. Drift alone seldom gives a richer model the last of them.
PROMISING, SMALL_WIN, LARGE_WIN = 0.97, 0.96, 0.9
# Student's t over the blocks.
SOME_EVIDENCE, STRONG_EVIDENCE = 1.0, 3.0


def compare(training: Training) -> tuple[Trial, list[Trial]]:
    """The chosen trial, and all that were tried."""
    trials = [trial for family in FAMILIES if (trial := family(training))]
    linear = _choose(trials)
    if linear is trials[-1]:
        linear = trials[-1] = without_idle_inputs(linear)
    if len(training.at) < FEWEST_FOR_NONLINEAR:
        return linear, trials
    nonlinear = _extended(linear)
    # Inputs that add nothing to a linear model may matter once it can bend.
    if linear is not trials[-1] and any(t.rmse < PROMISING * linear.rmse for t in nonlinear):
        nonlinear += _extended(trials[-1])
    best = _choose([linear, *_by_size(nonlinear)])
    bases = [linear] if best is linear else [linear, best]
    nonlinear += [trial for base in bases if (trial := curved(training, base))]
    nonlinear = _by_size(nonlinear)
    return _choose([linear, *nonlinear]), trials + nonlinear


def _extended(base: Trial) -> list[Trial]:
    return [trial for extend in EXTENSIONS if (trial := extend(base.training, base))]


def _by_size(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.size)


def _choose(trials: list[Trial]) -> Trial:
    chosen = trials[0]
    for trial in trials[1:]:
        if _is_clearly_better(trial, chosen):
            chosen = trial
    return chosen


def _is_clearly_better(trial: Trial, chosen: Trial) -> bool:
    """Drift makes the free-running error noisy, so a small win must also show without it."""
    error, surprise = trial.rmse / chosen.rmse, trial.surprise / chosen.surprise
    if trial.size <= chosen.size:
        return error * surprise < 1
    if surprise < SMALL_WIN and _evidence(trial.surprises, chosen.surprises) > STRONG_EVIDENCE:
        return error < 1
    wins = error < LARGE_WIN or (error < SMALL_WIN and surprise < 1)
    return wins and _evidence(trial.errors, chosen.errors) > SOME_EVIDENCE


def _evidence(errors: FloatArray, others: FloatArray) -> float:
    """Student's t of the saving in squared error, over stretches of the record."""
    savings = np.array([block.mean() for block in np.array_split(others**2 - errors**2, BLOCKS)])
    return float(savings.mean() / (savings.std(ddof=1) / np.sqrt(BLOCKS) + 1e-300))
