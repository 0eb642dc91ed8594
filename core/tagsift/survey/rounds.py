"""The steps of a survey, grouped by what they wait for."""

from typing import Any

from tagsift.survey.plan import Plan
from tagsift.survey.recommend.step import RecommendStep
from tagsift.survey.screening.step import ScreeningStep
from tagsift.survey.stages.baseline import BaselineStep
from tagsift.survey.stages.steps import DynamicStep, StaticStep
from tagsift.survey.steps import Step
from tagsift.survey.verdict.steps import ConclusionStep, TriageStep

# A step may read what the rounds before it have put in the state, and its merge also what the
# steps before it in its own round have. Within a round, steps with long chunks come first.
ROUNDS: list[list[Step[Any]]] = [
    [
        TriageStep(),
        BaselineStep(),
        ScreeningStep(),
        StaticStep(),
    ],
    [
        ConclusionStep(),
        DynamicStep(),
    ],
    [
        RecommendStep(),
    ],
]


def wanted_steps(plan: Plan, number: int) -> list[Step[Any]]:
    return [step for step in ROUNDS[number] if step.wanted(plan)]
