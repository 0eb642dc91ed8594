"""Whether an input explains more than the luckiest of all the inputs and delays tried would.

It must pass four tests:

- its match must not rest on one event;
- the blocks of the record must agree on it;
- it must stand out from its own matches at far circular shifts, which show what slow swings give;
- it must beat the best of those, which catches whatever recurs, such as shifts and batches.
"""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tagsift.arrays import FloatArray
from tagsift.survey.verdict import shifts
from tagsift.survey.verdict.cycles import remove_lines, repeats_itself
from tagsift.survey.verdict.fit import Fit, Response

FALSE_ALARMS = 0.01  # the chance, over a whole search, that an unrelated input is taken
ABOVE_LUCKIEST = 1.1
BLOCKS = 20
AGREEMENT = 0.8
TRIES_PER_LAG = 3
FAR = 10  # shifts count as far beyond this fraction of the record


def beats_chance(rest: Fit, response: Response, input_count: int) -> bool:
    problem, fit = rest.problem, rest.having([*rest.responses, response])
    effect = shifts.input_spectrum(_added_effect(rest, fit), problem)
    spectrum = shifts.surprise_spectrum(rest) * effect
    kept = remove_lines(spectrum)
    matches = shifts.matches(spectrum, problem)
    far = _far(matches)
    needed = _needed_score(response, far, input_count, problem.max_delay)

    added = rest.surprises - fit.surprises
    products, disagreements = added * rest.surprises, block_sums(added * fit.surprises)
    doubt = max(np.linalg.norm(products), AGREEMENT * np.linalg.norm(disagreements))
    if products.sum() <= needed * doubt:
        return False
    if matches[0] > _luck(far, needed):
        return True
    # Every shift by a period of a programmed signal fits as well, so ask only what luck is left.
    if kept < 0.5 and repeats_itself(problem.signals[response.input].values):
        left = shifts.matches(shifts.surprise_spectrum(fit) * effect, problem)
        return bool(products.sum() > _luck(_far(left), needed))
    return False


def block_sums(values: FloatArray) -> FloatArray:
    return np.add.reduceat(values, np.arange(BLOCKS) * len(values) // BLOCKS)


def is_proven(rest: Fit, response: Response, input_count: int) -> bool:
    """For an input already fitted. Its own slow effect would pass for luck unless the drift is
    fitted again without it."""
    return beats_chance(rest, response, input_count) or beats_chance(
        rest.settled(), response, input_count
    )


def _added_effect(rest: Fit, fit: Fit) -> FloatArray:
    """How the model's output changes from `rest` to `fit`, at every sample."""
    everywhere = replace(fit.problem, at=np.arange(fit.problem.length))
    changes = fit.gains - np.pad(rest.gains, (0, len(fit.gains) - len(rest.gains)))
    columns = (column for response in fit.responses for column in everywhere.columns(response))
    effect = np.zeros(fit.problem.length)
    for change, column in zip(changes, columns, strict=True):
        effect += change * column
    return effect


def _far(matches: NDArray[np.float32]) -> FloatArray:
    return matches[len(matches) // FAR : -(len(matches) // FAR)].astype(np.float64)


def _luck(far: FloatArray, needed: float) -> float:
    return float(max(needed * np.sqrt(far @ far / len(far)), ABOVE_LUCKIEST * np.abs(far).max()))


def _needed_score(response: Response, far: FloatArray, input_count: int, max_delay: int) -> float:
    """Bonferroni's bound, with the false alarms shared out in favour of short delays."""
    # By Rice's formula, the smoother the matches, the less each further delay is a fresh try.
    roughness = float(np.linalg.norm(np.diff(far)) / (np.linalg.norm(far) + 1e-300))
    delays = (1 + response.delay * min(1.0, 1.7 * roughness)) * np.log(3 + max_delay)
    tries = input_count * delays * TRIES_PER_LAG ** len(response.lags)
    return -NormalDist().inv_cdf(FALSE_ALARMS / tries / 2)
