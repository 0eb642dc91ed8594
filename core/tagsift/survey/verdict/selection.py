"""Choose the driving inputs: add, retune and drop until nothing changes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tagsift.survey.verdict import chance
from tagsift.survey.verdict.fit import Fit, Problem, Response, empty_fit
from tagsift.survey.verdict.loops import looped_response
from tagsift.survey.verdict.scan import Scanner
from tagsift.survey.verdict.stand_ins import are_twins
from tagsift.survey.verdict.tuning import Profile, tune

MOST_DRIVERS = 12
LEADS_TRIED = 3
WEAKEST_LEAD = 2.5
SMALLEST_SHARE = 0.005
SECOND_LAG_EVIDENCE = 25.0  # the fall in chi-squared that a second lag must bring
SECOND_LAG_SHARE = 0.005  # and the share of what the input explains


class Search:
    """Forward selection and backward elimination, each step tested against chance."""

    def __init__(self, problem: Problem, tried_count: int, forced: Iterable[int]) -> None:
        self.fit = empty_fit(problem)
        self.scanner = Scanner(problem)
        self.followers: set[int] = set()
        self.looped: set[int] = set()
        self._tried_count = tried_count
        self._forced = set(forced)
        self._free: set[int] = set()
        self._appealed: set[int] = set()
        for index in sorted(self._forced):
            self._add(tune(self.fit, self.scanner.leads(self.fit, [index])[0].response).response)

    def consider(self, inputs: Iterable[int], suspects: Iterable[int] = ()) -> None:
        """Search on with more inputs. Suspects seem to follow the target."""
        self._free |= set(inputs) - self._forced
        self.followers |= set(suspects) - self._forced
        self._converge()
        while self._acquit_a_follower() or self._unmask_a_driver():
            self._converge()

    def _converge(self) -> None:
        for _ in range(4):
            while len(self.fit.responses) < MOST_DRIVERS and self._add_best():
                pass
            self._retune(thorough=True)
            self._prune()
            if len(self.fit.responses) >= MOST_DRIVERS or not self._add_best():
                return
        self._prune()

    def _add_best(self) -> bool:
        leads = self.scanner.leads(self.fit, sorted(self._free))
        leads.sort(key=lambda lead: -abs(lead.score))
        tuned = [
            tune(self.fit, lead.response)
            for lead in leads[:LEADS_TRIED]
            if abs(lead.score) > max(WEAKEST_LEAD, 0.7 * abs(leads[0].score))
        ]
        for found in sorted(tuned, key=lambda found: -found.explained):
            if self._beats_chance(self.fit, found.response):
                share = self.fit.having([*self.fit.responses, found.response]).shares()[-1]
                self._free.remove(found.response.input)
                if share >= SMALLEST_SHARE / 2:
                    self._add(found.response)
                return True
        return False

    def _add(self, response: Response) -> None:
        self.fit = self.fit.having([*self.fit.responses, response]).settled()
        self._retune(thorough=False)

    def _beats_chance(self, rest: Fit, response: Response) -> bool:
        return chance.beats_chance(rest, response, self._tried_count)

    def _retune(self, thorough: bool) -> None:
        for position, response in enumerate(self.fit.responses):
            rest, responses = self.fit.without(position), list(self.fit.responses)
            earliest = int(response.input in self.looped)
            if thorough:
                responses[position] = self._best_shape(rest, response, earliest)
            else:
                responses[position] = tune(rest, response, earliest).response
            self.fit = self.fit.having(responses)
        if thorough:
            self.fit = self.fit.settled()

    def _best_shape(self, rest: Fit, response: Response, earliest: int) -> Response:
        """Look at all delays again, and give a second lag only where one is plainly too few."""
        single = tune(rest, replace(response, lags=response.lags[-1:]), earliest)
        if not earliest:
            start = self.scanner.leads(rest, [response.input])[0].response
            if abs(start.delay - single.response.delay) > 1 + single.response.lags[0] / 2:
                single = max(single, tune(rest, start), key=lambda found: found.explained)
        pair = Profile.of_pairs(rest, single.response).climb(single.response.delay, 1, earliest)
        extra = pair.explained - single.explained
        if extra < SECOND_LAG_EVIDENCE / 2 * self.fit.variance:
            return single.response
        pair = tune(rest, pair.response, earliest)
        extra = pair.explained - single.explained
        enough = max(SECOND_LAG_EVIDENCE * self.fit.variance, SECOND_LAG_SHARE * single.explained)
        return pair.response if extra > enough else single.response

    def _prune(self) -> None:
        """Drop the weakest input that is needless now, until each has earned its place."""
        while True:
            weakest_first = [int(position) for position in np.argsort(self.fit.shares())]
            position = next((n for n in weakest_first if self._is_needless(n)), None)
            if position is None:
                return
            self.fit = self.fit.without(position).settled()
            self._retune(thorough=False)

    def _is_needless(self, position: int) -> bool:
        response = self.fit.responses[position]
        if response.input in self._forced:
            return False
        others = [n for n in range(len(self.fit.responses)) if n != position]
        if self.fit.shares()[position] < SMALLEST_SHARE:
            return True
        if any(are_twins(self.fit, position, other) for other in others):
            return True
        if response.input in self.looped:
            return False
        return not chance.is_proven(self.fit.without(position), response, self._tried_count)

    def _acquit_a_follower(self) -> bool:
        """A suspect is an input after all if it leads the rest, or acts back through a loop."""
        for lead in self.scanner.leads(self.fit, sorted(self.followers - self.looped)):
            index = lead.response.input
            if abs(lead.score) > max(WEAKEST_LEAD, abs(lead.later_score)):
                response = tune(self.fit, lead.response).response
                if self._beats_chance(self.fit, response) and self._first_appeal(index):
                    self._add(response)
                    return True
            elif self._enters_as_loop(self.fit, index, lead.later_score):
                return True
        return False

    def _unmask_a_driver(self) -> bool:
        """An input that fits better after the target, the others held, does not drive it."""
        for position, response in enumerate(self.fit.responses):
            if response.input in self._forced | self.looped:
                continue
            rest = self.fit.without(position)
            lead = self.scanner.leads(rest, [response.input])[0]
            if lead.follows and lead.later_score * lead.score > 0:
                self.followers.add(response.input)
                self.fit = rest.settled()
                return True
        return False

    def _first_appeal(self, index: int) -> bool:
        if index in self._appealed:
            return False
        self._appealed.add(index)
        self.followers.discard(index)
        return True

    def _enters_as_loop(self, rest: Fit, index: int, later_score: float) -> bool:
        found = looped_response(rest, self.scanner, index, later_score)
        if found is None or not self._beats_chance(*found):
            return False
        self.followers.discard(index)
        self.looped.add(index)
        self.fit = rest
        self._add(found[1])
        return True
