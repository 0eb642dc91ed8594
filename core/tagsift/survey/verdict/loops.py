"""Tell a controller's output from a tag that only follows the target.

Both move after the target. But a controller acts back on it, in the direction that undoes the
move, and that shows even once the target's own past is known.
"""

from tagsift.survey.verdict.fit import Fit, Response
from tagsift.survey.verdict.scan import FOLLOWER_SCORE, Scanner
from tagsift.survey.verdict.tuning import tune

OWN_PAST = -1  # the target's place among the signals
OWN_RESPONSES = [Response(OWN_PAST, 1, (0.0, 1.0, 3.0, 8.0, 20.0, 60.0))]


def looped_response(
    rest: Fit, scanner: Scanner, index: int, later_score: float
) -> tuple[Fit, Response] | None:
    """The input's best response against the loop's direction, and the fit to test it against."""
    if abs(later_score) < FOLLOWER_SCORE:
        return None
    knowing = rest.having(rest.responses + OWN_RESPONSES)
    lead = scanner.leads(knowing, [index], sign=-later_score)[0]
    response = tune(knowing, lead.response, earliest=1).response
    gain = knowing.having([*knowing.responses, response]).gain(len(knowing.responses))
    return (knowing, response) if gain * later_score < 0 else None
