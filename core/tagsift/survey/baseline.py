"""The no-survey baseline."""

from tagsift.schema import Schema
from tagsift.survey.candidates import Candidate
from tagsift.survey.plan import Plan
from tagsift.survey.samples import Samples
from tagsift.survey.state import SurveyState
from tagsift.survey.steps import Step


class BaselinePart(Schema):
    model: Candidate | None


class BaselineStep(Step[BaselinePart]):
    stage = "static"
    part_type = BaselinePart

    def wanted(self, plan: Plan) -> bool:
        return True

    def seconds(self, plan: Plan) -> float:
        return 0.01

    def chunk_count(self, plan: Plan, state: SurveyState) -> int:
        return 1

    def run(self, samples: Samples, plan: Plan, state: SurveyState, index: int) -> BaselinePart:
        return BaselinePart(model=None)

    def merge(
        self, samples: Samples, plan: Plan, state: SurveyState, parts: list[BaselinePart]
    ) -> SurveyState:
        return state.model_copy(update={"baseline": parts[0].model})
