"""Whether an input explains more than the luckiest of all the inputs and delays tried would."""

from statistics import NormalDist

import numpy as np
from scipy import fft

from tagsift.arrays import FloatArray
from tagsift.survey.verdict.fit import Fit, Response

FALSE_ALARMS = 0.02  # the chance, over a whole search, that an unrelated input is taken


def beats_chance(rest: Fit, response: Response, input_count: int) -> bool:
    return score(rest, response) > needed_score(response, input_count, rest.problem.max_delay)


def is_proven(rest: Fit, response: Response, input_count: int) -> bool:
    """For an input already fitted. Its own slow effect would pass for chance unless the drift is
    fitted again without it."""
    return beats_chance(rest, response, input_count) or beats_chance(
        rest.settled(), response, input_count
    )


def score(rest: Fit, response: Response) -> float:
    """The match between a response and what `rest` leaves, in deviations of chance.

    Chance is the larger of two measures. Circular shifts of the input show what slow swings and
    cycles match by luck. The spread of the products themselves shows when one event makes the match.
    """
    columns = np.array([rest.beyond(column) for column in rest.problem.columns(response)])
    mix = np.linalg.lstsq(columns @ columns.T, columns @ rest.surprises, rcond=1e-12)[0]
    effect = mix @ columns
    products = effect * rest.surprises
    variance = max(float(products @ products), shifted_variance(effect, rest.surprises))
    return float(products.sum() / np.sqrt(variance + 1e-300))


def shifted_variance(first: FloatArray, second: FloatArray) -> float:
    """Mean square of first @ second when one is shifted far round the circle."""
    count = len(first)
    size = fft.next_fast_len(count, real=True)
    matches = fft.irfft(fft.rfft(first, size) * np.conj(fft.rfft(second, size)), size)
    margin = max(2, count // 12)
    return float(np.mean(matches[margin:-margin] ** 2) * size / count)


def needed_score(response: Response, input_count: int, max_delay: int) -> float:
    """Bonferroni's bound, with the false alarms shared out in favour of short delays."""
    lag = min(response.lags)
    tries_this_long = 1 + response.delay / (1 + lag / 4)
    tries = input_count * np.log(3 + max_delay) * tries_this_long * len(response.lags) ** 3
    return -NormalDist().inv_cdf(FALSE_ALARMS / tries / 2)
