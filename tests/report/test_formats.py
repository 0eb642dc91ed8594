import pytest

from tagsift.report import formats
from tagsift.tables.span import Span


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (None, "–"),
        (0, "0"),
        (0.90612, "0.906"),
        (-0.015149, "−0.0151"),
        (0.99996, "1.00"),
        (12_345.6, "12,346"),
        (3.2e-7, "3.20e−7"),
        (-1.5e30, "−1.50e30"),
    ],
)
def test_numbers_keep_three_digits(value, written):
    assert formats.number(value) == written


def test_a_narrow_range_shows_two_different_ends():
    assert formats.between(1013.2, 1013.22) == "1,013.20 to 1,013.22"
    assert formats.between(0.8862, 0.9255) == "0.886 to 0.925"
    assert formats.between(2, 2) == "2.00 to 2.00"


def test_small_things_are_neither_nothing_nor_minus_zero():
    assert formats.percent(0.002) == "<1%"
    assert formats.score(-0.001) == "0.00"


@pytest.mark.parametrize(
    ("samples", "step", "written"),
    [
        (0, 60, "0 min"),
        (2.1, 60, "2.1 min"),
        (240, 60, "4 h"),
        (3, 10, "30 s"),
        (0.5, 3600, "0.5 h"),
        (1.0, None, "1 sample"),
        (4.5, None, "4.5 samples"),
        (12_345, None, "12,345 samples"),
    ],
)
def test_lags_are_in_a_unit_that_suits_the_step(samples, step, written):
    assert formats.lag(samples, step) == written


def test_an_equation_breaks_only_between_terms():
    line = "y(t) = 2 − 3·(clip(u) − 0.5)²(t−1) + v(t)"
    assert formats.terms(line) == ["y(t)", "= 2", "− 3·(clip(u) − 0.5)²(t−1)", "+ v(t)"]


def test_a_stretch_is_on_the_plants_clock():
    times = {"start_time": "2026-03-02T08:00:00+01:00", "stop_time": "2026-03-02T09:30:15+01:00"}
    assert formats.stretch(Span(start=0, stop=9, **times)) == "2026-03-02 08:00 to 09:30:15"
    assert formats.stretch(Span(start=0, stop=2000)) == "samples 0 to 1,999"
