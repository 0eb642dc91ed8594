"""The survey's last step."""

import numpy as np

from tagsift.models.model import Lag, Model
from tagsift.survey.plan import Plan
from tagsift.survey.recommend.on_samples import candidate_model, model_input, simulate_samples
from tagsift.survey.recommend.recommendation import ModelChoice, Recommendation
from tagsift.survey.recommend.testing import score_test_part
from tagsift.survey.samples import Samples
from tagsift.survey.state import SurveyState
from tagsift.survey.steps import Step
from tagsift.survey.verdict.usable import usable_target


class RecommendStep(Step[Recommendation]):
    stage = "verdict"
    part_type = Recommendation

    def seconds(self, plan: Plan) -> float:
        return 0.1

    def chunk_count(self, plan: Plan, state: SurveyState) -> int:
        return 1

    def run(self, samples: Samples, plan: Plan, state: SurveyState, index: int) -> Recommendation:
        findings, stop = state.findings, samples.development
        if findings is None or findings.conclusion != "related":
            return Recommendation()
        target = usable_target(samples, findings)
        inputs = [
            model_input(
                samples,
                driver.name,
                samples.inputs[samples.input_names.index(driver.name), :stop],
                driver.delay,
                [Lag(time_constant=driver.time_constant, b=[driver.gain])],
            )
            for driver in findings.inputs
        ]
        model = Model(
            family="first_order",
            target=samples.target_name,
            inputs=inputs,
            intercept=0,
            grid=samples.grid.rules,
        )
        errors = target - simulate_samples(model, samples)
        if np.isnan(errors[:stop]).all():
            return Recommendation()
        model, deployment = (
            model.model_copy(
                update={"intercept": np.nanmean(part), "expected_rmse": np.nanstd(part)}
            )
            for part in (errors[:stop], errors)
        )
        baseline = state.baseline and candidate_model(state.baseline, samples)
        no_survey = baseline and simulate_samples(baseline, samples)
        test = score_test_part(model, simulate_samples(model, samples), no_survey, target, stop, 1)
        choice = ModelChoice(family=model.family, inputs=model.input_names, trials=[], test=test)
        return Recommendation(model=model, deployment_model=deployment, choice=choice)

    def merge(
        self, samples: Samples, plan: Plan, state: SurveyState, parts: list[Recommendation]
    ) -> SurveyState:
        return state.model_copy(update={"recommendation": parts[0]})
