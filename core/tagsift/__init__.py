"""Find which plant tags drive a target, which data is usable, and how to split it.

Each name is imported on first use, so that a survey does not wait for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagsift.errors import InputError, LimitError, TagsiftError
    from tagsift.example import example_table
    from tagsift.models.describe import describe
    from tagsift.models.evaluate import evaluate
    from tagsift.models.export import gains_table, python_source
    from tagsift.models.model import Model
    from tagsift.models.predict import predict
    from tagsift.report.render import render_report
    from tagsift.splits.cv import KRankKFold, SplitCV, YRankKFold
    from tagsift.splits.run import cluster, compare_splits, split
    from tagsift.survey.result import Survey
    from tagsift.survey.run import run_survey
    from tagsift.tables.convert import as_table
    from tagsift.tables.reading import read_table
    from tagsift.tables.table import Table

_HOMES = {
    "InputError": "errors",
    "KRankKFold": "splits.cv",
    "LimitError": "errors",
    "Model": "models.model",
    "SplitCV": "splits.cv",
    "Survey": "survey.result",
    "Table": "tables.table",
    "TagsiftError": "errors",
    "YRankKFold": "splits.cv",
    "as_table": "tables.convert",
    "cluster": "splits.run",
    "compare_splits": "splits.run",
    "describe": "models.describe",
    "evaluate": "models.evaluate",
    "example_table": "example",
    "gains_table": "models.export",
    "predict": "models.predict",
    "python_source": "models.export",
    "read_table": "tables.reading",
    "render_report": "report.render",
    "run_survey": "survey.run",
    "split": "splits.run",
}
__all__ = [
    "InputError", "KRankKFold", "LimitError", "Model", "SplitCV", "Survey", "Table", "TagsiftError",
    "YRankKFold", "as_table", "cluster", "compare_splits", "describe", "evaluate", "example_table",
    "gains_table", "predict", "python_source", "read_table", "render_report", "run_survey", "split",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagsift' has no attribute {name!r}")
    return getattr(import_module(f"tagsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
