"""What the finished steps hand on to the later ones."""

from tagsift.schema import Schema
from tagsift.survey.candidates import Candidate, Screening, StageOutcome
from tagsift.survey.options import SurveySettings
from tagsift.survey.recommend.recommendation import Recommendation
from tagsift.survey.verdict.findings import Findings
from tagsift.survey.verdict.triage import Triage


class SurveyState(Schema):
    """One field for each step's output. A merge sets its own with `model_copy(update=...)`."""

    static: StageOutcome | None = None
    screening: Screening | None = None
    baseline: Candidate | None = None
    dynamic: StageOutcome | None = None
    triage: Triage | None = None
    findings: Findings | None = None
    recommendation: Recommendation | None = None

    def settings(self, planned: SurveySettings) -> SurveySettings:
        """The planned settings, with the delays that screening has found."""
        if self.screening is None or "dynamic" not in planned.stages:
            return planned
        dynamic = planned.dynamic.model_copy(update={"delays": self.screening.delays})
        return planned.model_copy(update={"dynamic": dynamic})
