"""Write the files of docs/walkthrough.md: the example plant, as a mill's systems would save it.

Run `python scripts/historian_export.py`. The files go into the current folder.
"""

from pathlib import Path

import numpy as np

from tagsift.example import EXAMPLE_TARGET, example_table

TAGS = {
    "drum_speed": "DRUM_SPEED",
    "drum_speed_b": "DRUM_SPEED_B",
    "feed_rate": "LOG_FEED",
    "log_moisture": "LOG_MOISTURE",
    "gate_position": "GATE_POS",
    "deicing_water_temp": "DEICE_TEMP",
    "bark_conveyor_load": "BARK_LOAD",
    EXAMPLE_TARGET: "WOOD_LOSS",
}
OUTAGE = slice(9000, 9040)
LAB_ROWS = slice(20, None, 30)


def decimal_comma(values: np.ndarray) -> np.ndarray:
    return np.strings.replace(np.strings.mod("%.2f", values), ".", ",").astype(object)


def write(name: str, head: list[str], columns: list[np.ndarray]) -> None:
    lines = [*head, *map(";".join, zip(*columns, strict=True))]
    Path(name).write_text("\n".join(lines) + "\n", encoding="cp1252", newline="\r\n")


def main() -> None:
    table = example_table()
    times = np.array([f"{time:%d.%m.%Y %H:%M}" for time in table.times.tolist()])
    cells = {tag: decimal_comma(table.numbers[name]) for name, tag in TAGS.items()}
    cells["LOG_FEED"][OUTAGE] = "I/O Timeout"
    head = [
        "Debarking line 2 - one-minute values",
        ";".join(["Time", *cells]),
        ";".join(["", *(table.units[name] for name in TAGS)]),
    ]
    write("debarker.csv", head, [times, *cells.values()])
    lab = [times[LAB_ROWS], cells["WOOD_LOSS"][LAB_ROWS]]
    write("lab.csv", ["Sampled;LAB_WOOD_LOSS", ";%"], lab)


if __name__ == "__main__":
    main()
