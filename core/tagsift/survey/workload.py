"""How much work the static and dynamic stages are, from the settings alone."""

from dataclasses import dataclass
from math import comb

from pydantic import Field

from tagsift.schema import Schema
from tagsift.survey.options import SurveySettings

SCREENED_INPUTS = 6
MOST_SCREENED_DELAYS = 5
DELAY_COMBINATIONS = 500  # that screening may hand to each window and pair of orders


class SurveyLimits(Schema):
    max_seconds: float = Field(3600, gt=0)
    """Estimated time of the static and dynamic stages on one core. More is refused."""
    default_seconds: float = Field(60, gt=0)
    """Settings that the caller leaves open are narrowed until the stages fit this."""
    max_values: int = Field(500_000_000, ge=1)
    """Samples times inputs. Each value takes 8 bytes in every worker."""


def window_count(development: int, size: int) -> int:
    return max(0, (development - 2 * size) // (size // 2) + 1)


def combination_counts(choices: list[int], largest: int) -> list[int]:
    """Item k: the ways to take k of the inputs, each with one of its so many choices."""
    counts = [1] + [0] * largest
    for choice in choices:
        for k in range(largest, 0, -1):
            counts[k] += counts[k - 1] * choice
    return counts


@dataclass(frozen=True)
class Workload:
    settings: SurveySettings
    development: int

    @property
    def input_counts(self) -> range:
        return range(self.settings.min_inputs, self.settings.max_inputs + 1)

    @property
    def windows(self) -> int:
        return sum(window_count(self.development, size) for size in self.settings.window_sizes)

    @property
    def delay_choices(self) -> list[int]:
        """How many delays each input of the dynamic stage has, or will get from screening."""
        settings = self.settings
        if settings.dynamic.delays:
            return [len(delays) for delays in settings.dynamic.delays.values()]
        inputs = min(len(settings.inputs), max(SCREENED_INPUTS, settings.max_inputs))
        delays = min(MOST_SCREENED_DELAYS, settings.max_delay + 1)
        while delays > 1 and self._combinations([delays] * inputs) > DELAY_COMBINATIONS:
            delays -= 1
        return [delays] * inputs

    @property
    def static_candidates(self) -> int:
        if "static" not in self.settings.stages:
            return 0
        return self.windows * sum(comb(len(self.settings.inputs), k) for k in self.input_counts)

    @property
    def dynamic_candidates(self) -> int:
        if "dynamic" not in self.settings.stages:
            return 0
        orders = len(self.settings.dynamic.na) * len(self.settings.dynamic.nb)
        return self.windows * orders * self._combinations(self.delay_choices)

    @property
    def candidates(self) -> int:
        return self.static_candidates + self.dynamic_candidates

    @property
    def static_seconds(self) -> float:
        return self.static_candidates * 1e-9

    @property
    def dynamic_seconds(self) -> float:
        return self.dynamic_candidates * 2e-7

    @property
    def seconds(self) -> float:
        return self.static_seconds + self.dynamic_seconds

    def _combinations(self, choices: list[int]) -> int:
        counts = combination_counts(choices, self.settings.max_inputs)
        return sum(counts[self.settings.min_inputs :])
