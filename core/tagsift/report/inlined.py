"""The scripts and styles that a report carries, and the policy that lets nothing else run."""

import base64
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
PLOTLY = "plotly/package_data/plotly.min.js"


@dataclass(frozen=True)
class Inlined:
    plotly: str
    script: str
    style: str


@cache
def load() -> Inlined:
    # Found through the metadata, as Plotly's Python package is slow to import.
    plotly = Path(str(distribution("plotly").locate_file(PLOTLY))).read_text(encoding="utf-8")
    return Inlined(plotly, _joined("plots.js", "report.js"), _joined("theme.css", "report.css"))


@cache
def security_policy(own_files: bool = False) -> str:
    """Admits a report's own code by its hashes and, for the page, the files of its server."""
    code, own = load(), "'self' " if own_files else ""
    # Plotly adds two style elements, an empty one and one for maps, and styles its drawings.
    added = ["", *re.findall(r"textContent=`(\.maplibregl[^`]*)`", code.plotly)]
    rules = [
        "default-src 'none'",
        f"script-src {own}{_hashes(code.plotly, code.script)}",
        f"style-src {own}{_hashes(code.style, *added)}",
        "style-src-attr 'unsafe-inline'",
        f"img-src {own}data: blob:",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    return "; ".join(rules)


def _joined(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)


def _hashes(*texts: str) -> str:
    digests = (hashlib.sha256(text.encode()).digest() for text in texts)
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
