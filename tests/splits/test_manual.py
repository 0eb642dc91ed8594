"""The examples on the manual's page run as they are written, one after another."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "splits.md").read_text(encoding="utf-8")


def test_the_python_examples(capsys):
    names = {}
    for code in re.findall("```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, names)
    printed = capsys.readouterr().out.splitlines()
    assert printed[0].startswith("blocks ")
    assert names["found"].target == "wood_loss"
    assert "drum_speed" in names["found"].inputs
    assert [len(scores.strip("[]").split()) for scores in printed[-3:]] == [1, 5, 5]
