"""Every command in the walkthrough runs as written, and prints what the page quotes."""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


def test_the_walkthrough_is_true(tmp_path):
    page = (CHECKOUT / "docs" / "walkthrough.md").read_text(encoding="utf-8")
    examples = EXAMPLE.findall(page)
    assert 4 * len(examples) == page.count("```") > 0
    (tmp_path / "scripts").symlink_to(CHECKOUT / "scripts")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment.pop("TAGSIFT_URL", None)
    for language, code, quoted in examples:
        command = [*RUNNERS[language], code]
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        for part in quoted.split("…"):
            assert " ".join(part.split()) in " ".join(run.stdout.split())
