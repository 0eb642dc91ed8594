"""The library's options, with the data that they apply to."""

from typing import Any

from pydantic import ConfigDict

from tagsift.splits.options import ClusterOptions, ComparisonOptions, SplitOptions
from tagsift_service.splits.source import SplitSource

# A heated tank, whose temperature first rises and then falls as its valve opens.
_VALVE = [0.62, 0.08, 0.91, 0.27, 0.45, 0.03, 0.76, 0.19, 0.98, 0.35, 0.12, 0.69, 0.53, 0.84, 0.23]
_TANK = {
    "columns": ["valve", "temperature"],
    "rows": [[x, round((20 + 400 * x**2 + 800 * x) / (2 + 40 * x**2 + 10 * x), 1)] for x in _VALVE],
}


def _example(**fields: Any) -> ConfigDict:
    example: dict[str, Any] = {"table": _TANK, **fields}
    return ConfigDict(json_schema_extra={"examples": [example]})


class ClusteringRequest(ClusterOptions, SplitSource):
    model_config = _example(inputs=["valve"], max_clusters=5)


class SplitRequest(SplitOptions, SplitSource):
    model_config = _example(target="temperature", method="k_rank", clusters=2)


class ComparisonRequest(ComparisonOptions, SplitSource):
    model_config = _example(target="temperature", methods=["y_rank", "k_rank"], degree=3)
