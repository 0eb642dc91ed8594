"""A dataset, an inline table, or a survey's informative rows."""

from typing import Self

from pydantic import model_validator
from sqlalchemy import Engine

from tagsift.splits.from_survey import informative_source
from tagsift.splits.rows import Source
from tagsift_service.datasets.source import DataSource
from tagsift_service.datasets.storage import load_table
from tagsift_service.surveys.results import load_findings
from tagsift_service.surveys.samples import survey_samples
from tagsift_service.surveys.storage import find_survey


class SplitSource(DataSource):
    survey_id: str | None = None
    """Instead of `dataset_id` or `table`: the informative rows of this survey's data, with its
    target, and its inputs shifted by their delays. Row numbers stay those of the data."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.dataset_id, self.table, self.survey_id].count(None) != 2:
            raise ValueError("Give exactly one of dataset_id, table and survey_id")
        return self

    def source(self, engine: Engine) -> Source:
        if self.survey_id is None:
            return self.load(engine), None
        findings = load_findings(engine, self.survey_id)
        samples = survey_samples(engine, self.survey_id)
        table = load_table(engine, find_survey(engine, self.survey_id).dataset_id)
        return informative_source(table, samples, findings)
