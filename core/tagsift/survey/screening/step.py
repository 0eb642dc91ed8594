"""Screening as a step: chunks look at inputs one by one, and the merge chooses among the best."""

from math import ceil

import numpy as np

from tagsift.schema import Schema
from tagsift.survey.candidates import CrossCorrelation, Screening
from tagsift.survey.costs import DynamicCost
from tagsift.survey.defaults import fresh_positions
from tagsift.survey.plan import Plan
from tagsift.survey.samples import Samples
from tagsift.survey.screening.correlation import Correlator
from tagsift.survey.screening.selection import Screen
from tagsift.survey.state import SurveyState
from tagsift.survey.steps import Step

SHORTLIST = 32
CHUNK_SECONDS = 0.5
VALUE_SECONDS = 4e-8  # for one development sample of one input, in each pass over it
INPUT_SECONDS = 3e-4


class ScreenedInputs(Schema):
    correlations: list[CrossCorrelation]
    promises: list[float]
    """Empty unless the inputs are too many for the shortlist."""


class ScreeningStep(Step[ScreenedInputs]):
    stage = "static"
    part_type = ScreenedInputs

    def wanted(self, plan: Plan) -> bool:
        return True

    def seconds(self, plan: Plan) -> float:
        shortlisted = min(len(plan.settings.inputs), SHORTLIST) if _finds_delays(plan) else 0
        return _chunks_seconds(plan) + 2 * shortlisted * _pass_seconds(plan)

    def chunk_count(self, plan: Plan, state: SurveyState) -> int:
        return min(len(plan.settings.inputs), ceil(_chunks_seconds(plan) / CHUNK_SECONDS))

    def run(self, samples: Samples, plan: Plan, state: SurveyState, index: int) -> ScreenedInputs:
        shares = np.array_split(np.arange(len(samples.inputs)), self.chunk_count(plan, state))
        signals = {
            samples.input_names[i]: samples.inputs[i, : plan.development] for i in shares[index]
        }
        correlator = Correlator(samples.target[: plan.development], plan.settings.max_delay)
        promises = []
        if _shortlists(plan):
            screen = _screen(samples, plan)
            prospects = map(screen.prospect, signals.values())
            promises = [screen.promise(prospect) if prospect else 0.0 for prospect in prospects]
        correlations = [correlator.row(name, signal) for name, signal in signals.items()]
        return ScreenedInputs(correlations=correlations, promises=promises)

    def merge(
        self, samples: Samples, plan: Plan, state: SurveyState, parts: list[ScreenedInputs]
    ) -> SurveyState:
        delays = plan.settings.dynamic.delays or {}
        if _finds_delays(plan):
            delays = _found_delays(samples, plan, [x for part in parts for x in part.promises])
        correlations = [row for part in parts for row in part.correlations]
        screening = Screening(delays=delays, cross_correlations=correlations)
        return state.model_copy(update={"screening": screening})


def _found_delays(samples: Samples, plan: Plan, promises: list[float]) -> dict[str, list[int]]:
    screen, choices = _screen(samples, plan), DynamicCost(plan.settings, plan.record).choices
    best = np.argsort(np.negative(promises), kind="stable")[:SHORTLIST].tolist()
    prospects = {
        index: prospect
        for index in sorted(best) or range(len(samples.inputs))
        if (prospect := screen.prospect(samples.inputs[index, : plan.development]))
    }
    profiles = screen.choose(prospects, len(choices))
    return {
        samples.input_names[index]: sorted(
            np.argsort(-profile, kind="stable")[: choices[0]].tolist()
        )
        for index, profile in sorted(profiles.items())
    }


def _screen(samples: Samples, plan: Plan) -> Screen:
    logged = samples.target[: plan.development]
    fresh = fresh_positions(logged, plan.settings.target_kind)
    target = np.full(plan.development, np.nan)
    target[fresh] = logged[fresh]
    return Screen(target, plan.settings.max_delay)


def _finds_delays(plan: Plan) -> bool:
    settings = plan.settings
    return "dynamic" in settings.stages and not settings.dynamic.delays


def _shortlists(plan: Plan) -> bool:
    return _finds_delays(plan) and len(plan.settings.inputs) > SHORTLIST


def _pass_seconds(plan: Plan) -> float:
    return INPUT_SECONDS + VALUE_SECONDS * plan.development


def _chunks_seconds(plan: Plan) -> float:
    return len(plan.settings.inputs) * _pass_seconds(plan) * (2 if _shortlists(plan) else 1)
