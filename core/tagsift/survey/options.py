"""What a caller can ask of a survey. Whatever is left null is chosen from the data."""

from typing import Literal

from pydantic import Field

from tagsift.schema import Schema
from tagsift.tables.selection import Selection

Stage = Literal["static", "dynamic", "verdict"]
RankBy = Literal["fit", "rmse", "correlation"]
TargetKind = Literal["sensor", "lab"]


class DynamicOptions(Schema):
    """The ARX structures to try."""

    na: list[int] | None = None
    """Numbers of past outputs."""
    nb: list[int] | None = None
    """Numbers of past values of each input."""
    delays: dict[str, list[int]] | None = None
    """The inputs to combine, each with its delays in samples. Default: what screening finds."""


class SurveyOptions(Selection):
    target: str
    inputs: list[str] | None = None
    """Default: every number column but the target and counters."""
    stages: list[Stage] = ["static", "dynamic", "verdict"]
    test_fraction: float = Field(0.5, ge=0, lt=1)
    """The latest share of the samples. It is scored and never influences a choice."""
    window_sizes: list[int] | None = None
    min_inputs: int = Field(1, ge=1)
    max_inputs: int | None = Field(None, ge=1)
    """The largest subset that the static and dynamic stages try."""
    max_delay: int | None = Field(None, ge=0)
    """The longest delay to look for, in samples."""
    max_gap: int = Field(5, ge=0)
    """An input holds its last value over this many missing samples."""
    rank_by: RankBy = "fit"
    keep: int = Field(100, ge=1)
    """How many candidates each stage lists."""
    dynamic: DynamicOptions | None = None
    sample_seconds: float | None = Field(None, gt=0)
    """Resample by averaging, stamped at each interval's end. Default: the data's own step."""
    target_offset_seconds: float = 0
    """Added to the times of a target that comes from a table of its own."""
    target_kind: TargetKind | None = None
    """`lab`: a repeated value is the same sample. `sensor`: every value is a measurement."""
    force_inputs: list[str] = []
    """Tags that the verdict and its model must use."""
    exclude_inputs: list[str] = []
    """Tags that no stage may use."""
