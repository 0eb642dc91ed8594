"""What every benchmark shares: timing, peak memory and a Markdown table."""

import argparse
import threading
import time
from collections.abc import Callable, Iterable, Sequence

import psutil

MEMORY_POLL_SECONDS = 0.01


def wants_quick(description: str | None) -> bool:
    """Whether the command line has `--quick`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="smaller sizes, to try the script")
    return bool(parser.parse_args().quick)


def best_seconds(
    work: Callable[[], object],
    repeats: int = 3,
    clock: Callable[[], float] = time.perf_counter,
    budget: float = 10.0,
) -> float:
    """The shortest of `repeats` runs; fewer once they have taken `budget` seconds together."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object], pid: int | None = None) -> float:
    """The most resident memory that a process (default: this one) and its children hold at once."""
    process = psutil.Process(pid)
    readings = [_resident_bytes(process)]
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(MEMORY_POLL_SECONDS):
            readings.append(_resident_bytes(process))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        work()
    finally:
        finished.set()
        watcher.join()
    return max(*readings, _resident_bytes(process)) / 1e6


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is ready. Floats get three significant digits."""
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)


def _resident_bytes(process: psutil.Process) -> int:
    total = 0
    for member in [process, *process.children(recursive=True)]:
        try:
            total += member.memory_info().rss
        except psutil.NoSuchProcess:
            continue
    return total
