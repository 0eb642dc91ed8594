"""The scripts and styles that a report carries, and the policy that lets nothing else run."""

import base64
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")


def plotly_path() -> Path:
    """plotly.js, found without importing its slow Python package."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


@dataclass(frozen=True)
class Inlined:
    plotly: str
    script: str
    style: str
    script_sources: str
    style_sources: str
    """With `script_sources`, their hashes for a Content-Security-Policy."""


@cache
def load() -> Inlined:
    plotly = plotly_path().read_text(encoding="utf-8")
    script, style = _joined("plots.js", "report.js"), _joined("theme.css", "report.css")
    # Plotly adds two style elements: an empty one for its rules, and one for its maps.
    styles = [style, "", *re.findall(r"textContent=`(\.maplibregl[^`]*)`", plotly)]
    return Inlined(plotly, script, style, _hashes(plotly, script), _hashes(*styles))


def _joined(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)


def _hashes(*texts: str) -> str:
    digests = (hashlib.sha256(text.encode()).digest() for text in texts)
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
