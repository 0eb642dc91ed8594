"""From a finished survey to its report."""

from html import escape

from tagsift.survey.result import Survey


def render_report(survey: Survey, source: str | None = None) -> str:
    """One self-contained HTML page. `source` names the data, such as by its file's name."""
    return f"<!doctype html><p>{escape(survey.result.summary or source or '')}"
