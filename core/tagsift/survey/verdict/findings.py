"""What the verdict says."""

from typing import Literal

from tagsift.schema import Schema
from tagsift.survey.options import TargetKind
from tagsift.tables.span import Span

Conclusion = Literal["related", "no_relation", "too_little_data"]
SegmentLabel = Literal["informative", "quiet", "faulty", "stopped", "missing"]


class Driver(Schema):
    """An input that drives the target."""

    name: str
    delay: int
    """Samples until the target first responds."""
    delay_seconds: float | None
    time_constant: float
    """Samples from then until 63% of the response is reached."""
    time_constant_seconds: float | None
    gain: float
    """Settled change of the target for one unit of the input."""
    gain_low: float
    gain_high: float
    """With `gain_low`, the 95% interval."""
    share: float
    """Its share of the variation that the inputs explain."""
    stand_ins: list[str]
    """Tags that carry the same information, such as a second transmitter."""


class Segment(Span):
    label: SegmentLabel
    reason: str


class DelayEvidence(Schema):
    """How well each delay of one input explains the target, with the other inputs held."""

    name: str
    delays: list[int]
    explained: list[float]
    """Share of the variation left by the other inputs that this one explains, at each delay."""


class Findings(Schema):
    conclusion: Conclusion
    summary: str
    inputs: list[Driver]
    followers: list[str]
    segments: list[Segment]
    delay_evidence: list[DelayEvidence]
    target_kind: TargetKind
    allowed_inputs: list[str]
    """Tags that a soft sensor may use, best first: no followers, copies or lab results."""
    notes: list[str]
