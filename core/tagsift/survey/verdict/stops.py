"""Plant stops: stretches in which many tags fall towards zero together."""

import numpy as np

from tagsift.arrays import BoolArray, FloatArray, thinned, true_runs

MOST_VOTERS = 200
DOWN = 0.25  # of the level at which a tag runs
RUNNING = 0.5
VOTING_SHARE = 0.25
PLAIN_VOTES = 4
SHORTEST_STOP = 3


def find_stops(target: FloatArray, inputs: FloatArray, part: slice, reference: slice) -> BoolArray:
    """Which samples of `part` are stopped, judged by how the tags run in `reference`."""
    voters = []
    for tag in target, *inputs[:: 1 + len(inputs) // MOST_VOTERS]:
        level = _running_level(tag[reference])
        if level is not None:
            voters.append(np.abs(tag[part]) < DOWN * level)
    stopped = np.zeros(len(target[part]), bool)
    if len(voters) < 2:
        return stopped
    votes = np.array(voters).sum(axis=0, dtype=np.int16)
    for start, stop in true_runs(votes >= max(2, VOTING_SHARE * len(voters))):
        is_plain = np.median(votes[start:stop]) >= min(PLAIN_VOTES, len(inputs))
        stopped[start:stop] = stop - start >= SHORTEST_STOP and (
            is_plain or not _runs_on(target[part][start:stop], target[reference])
        )
    # Pumps and heaters that are switched one by one are sometimes off together by chance.
    down_only_then = sum(
        np.count_nonzero(down & stopped) > 0.8 * np.count_nonzero(down) for down in voters
    )
    return stopped & (down_only_then >= 2)


def _runs_on(now: FloatArray, usual: FloatArray) -> bool:
    """Whether the target still moves near its usual level: then only a side stream is shut."""
    now, usual = thinned(now), thinned(usual)
    if len(now) == 0 or len(usual) == 0 or np.ptp(now) == 0:
        return False
    return bool(
        0.5 * np.abs(np.median(usual)) < np.abs(np.median(now)) < 2 * np.abs(np.median(usual))
    )


def _running_level(tag: FloatArray) -> float | None:
    """The usual size of a tag that runs well away from zero, or None for any other tag."""
    sizes = np.sort(np.abs(thinned(tag)))
    if len(sizes) < 10:
        return None
    level = float(sizes[int(0.8 * len(sizes))])
    down, below_running = np.searchsorted(sizes, [DOWN * level, RUNNING * level])
    running = sizes[below_running : int(0.98 * len(sizes))]
    is_steady = 0 < running.std() < 0.25 * level
    passes_through = below_running - down > max(0.02 * len(sizes), 0.5 * down)
    return level if is_steady and not passes_through else None
