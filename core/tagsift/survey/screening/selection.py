"""Forward selection of inputs, each through a delay and a first-order lag.

Every delay is tried for every input, so that one is not lost for acting late. Each choice is made
on what the earlier ones leave, so that a weak input is not lost behind a strong one.
"""

from dataclasses import dataclass

import numpy as np

from tagsift.arrays import FloatArray
from tagsift.models.filters import delayed, first_order
from tagsift.models.model import pole_of
from tagsift.survey.screening.lags import Lags, Spectra
from tagsift.survey.screening.moves import block_length, moves

TIME_CONSTANTS = (0, 1.5, 4, 10, 25, 60)
SETTLING = 3  # time constants


@dataclass(frozen=True)
class Prospect:
    """One input's moves."""

    values: FloatArray
    spectra: Spectra
    sizes: FloatArray
    """Their sum of squares after each lag."""


class Screen:
    def __init__(self, target: FloatArray, max_delay: int) -> None:
        """`target` has only the fresh values of the development samples."""
        self._block = block_length(target)
        self._measured = ~np.isnan(target)
        self._target = moves(target, self._block)
        constants = [each for each in TIME_CONSTANTS if each <= self._block]
        self._poles = [pole_of(each) for each in constants]
        self._max_delay = max_delay
        self._lags = Lags(len(target), max_delay + int(SETTLING * constants[-1]))
        self._target_spectra = self._lags.later(self._target)

    def prospect(self, signal: FloatArray) -> Prospect | None:
        """None for an input that never moves."""
        values = moves(signal, self._block)
        if not values.any():
            return None
        lagged = (_lagged(values, pole) for pole in self._poles)
        return Prospect(values, self._lags.earlier(values), np.array([x @ x for x in lagged]))

    def promise(self, prospect: Prospect) -> float:
        """How much of the target the input explains by itself."""
        return float(self._explained(prospect, self._target_spectra).max())

    def choose(self, prospects: dict[int, Prospect], count: int) -> dict[int, FloatArray]:
        """The best `count` inputs, and what each of their delays explains with the rest held."""
        effects: dict[int, FloatArray] = {}
        while len(effects) < min(count, len(prospects)):
            left = self._left_by(list(effects.values()))
            tables = {i: self._explained(p, left) for i, p in prospects.items() if i not in effects}
            best = max(tables, key=lambda index: tables[index].max())
            effects[best] = self._effect(prospects[best], tables[best])
        profiles = {}
        for index in list(effects):
            left = self._left_by(list(effects.values()), without=list(effects).index(index))
            table = self._explained(prospects[index], left)
            effects[index] = self._effect(prospects[index], table)
            profiles[index] = table.max(axis=0)
        return profiles

    def _explained(self, prospect: Prospect, left: Spectra) -> FloatArray:
        """For each lag and delay. Lagging the input is the same as lagging its products."""
        backwards = self._lags.products(left, prospect.spectra)[::-1]
        lagged = np.array([_lagged(backwards, pole)[::-1] for pole in self._poles])
        return np.asarray(lagged[:, : self._max_delay + 1] ** 2 / prospect.sizes[:, None])

    def _effect(self, prospect: Prospect, explained: FloatArray) -> FloatArray:
        lag, delay = divmod(int(explained.argmax()), explained.shape[1])
        return delayed(_lagged(prospect.values, self._poles[lag]), delay) * self._measured

    def _left_by(self, effects: list[FloatArray], without: int | None = None) -> Spectra:
        """What a joint fit leaves of the target, with one effect's part put back."""
        if not effects:
            return self._target_spectra
        columns = np.array(effects)
        gains = np.linalg.lstsq(columns @ columns.T, columns @ self._target, rcond=1e-10)[0]
        if without is not None:
            gains[without] = 0
        return self._lags.later(self._target - gains @ columns)


def _lagged(values: FloatArray, pole: float) -> FloatArray:
    """From rest at zero."""
    return first_order(np.append(0.0, values), pole)[1:]
