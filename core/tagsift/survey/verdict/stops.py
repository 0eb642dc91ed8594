"""Plant stops: stretches in which many tags fall towards zero together."""

from collections.abc import Sequence

import numpy as np

from tagsift.arrays import BoolArray, FloatArray, thinned, true_runs

MOST_VOTERS = 200
DOWN = 0.25  # of the level at which a tag runs
RUNNING = 0.5
VOTING_SHARE = 0.25
SHORTEST_STOP = 3


def find_stops(tags: Sequence[FloatArray], part: slice, reference: slice) -> BoolArray:
    """Which samples of `part` are stopped, judged by how the tags run in `reference`."""
    voters = []
    for tag in tags[:: -(-len(tags) // MOST_VOTERS)]:
        level = _running_level(tag[reference])
        if level is not None:
            voters.append(np.abs(tag[part]) < DOWN * level)
    stopped = np.zeros(len(tags[0][part]), bool)
    if len(voters) < 2:
        return stopped
    votes = np.sum(voters, axis=0, dtype=np.int16)
    for start, stop in true_runs(votes >= max(2, VOTING_SHARE * len(voters))):
        stopped[start:stop] = stop - start >= SHORTEST_STOP
    # Pumps and heaters that are switched one by one are sometimes off together by chance.
    down_only_then = sum(
        np.count_nonzero(down & stopped) > 0.8 * np.count_nonzero(down) for down in voters
    )
    return stopped & (down_only_then >= 2)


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
