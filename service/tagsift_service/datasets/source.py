"""The two ways in which a request gives its data."""

from typing import Self

from pydantic import model_validator
from sqlalchemy import Engine

from tagsift.schema import Schema
from tagsift.tables.inline import InlineTable
from tagsift.tables.table import Table
from tagsift_service.datasets.storage import load_table


class DataSource(Schema):
    dataset_id: str | None = None
    """A stored dataset. Give either this or `table`."""
    table: InlineTable | None = None
    """The data itself."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.dataset_id is None) == (self.table is None):
            raise ValueError("Give exactly one of dataset_id and table")
        return self

    def load(self, engine: Engine) -> Table:
        if self.table is not None:
            return self.table.to_table()
        return load_table(engine, str(self.dataset_id))
