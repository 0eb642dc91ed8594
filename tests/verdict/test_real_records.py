import numpy as np
import pytest

from tagsift.tables.convert import as_table
from tests.shared_data import shared_file
from tests.verdict.judging import labelled, verdict

ANALYSERS = ["NMHC(GT)", "C6H6(GT)", "NOx(GT)", "NO2(GT)"]
BOILER = ["drum_pressure", "water_level", "steam_flow"]


def record(name, *without):
    numbers = as_table(shared_file(f"series/{name}.csv")).numbers
    return {tag: values for tag, values in numbers.items() if tag not in without}


def test_the_gas_furnace_has_delay_3_and_a_negative_gain():
    (driver,) = verdict(record("gas_furnace"), "co2_pct").inputs
    assert driver.delay == 3 and driver.gain_high < 0


def test_the_heater_is_a_slow_lag_not_a_long_delay():
    result = verdict(record("tclab_train", "T2"), "T1")
    (driver,) = result.inputs
    assert driver.name == "Q1" and driver.gain_low > 0
    assert driver.time_constant > 100 > driver.delay
    assert result.target_kind == "sensor"


@pytest.mark.parametrize(
    "name, target, without",
    [
        ("debutanizer", "butane_c4", []),
        ("sru", "h2s", ["so2"]),
        ("daisy_steamgen", "excess_oxygen", BOILER),
        ("air_quality", "CO(GT)", ANALYSERS),
    ],
)
def test_a_real_record_is_related_until_its_target_is_shifted(name, target, without):
    tags = record(name, *without)
    result = verdict(tags, target)
    assert result.conclusion == "related" and result.inputs
    assert labelled(result, "faulty", "stopped").mean() < 0.05
    shifted = tags | {target: np.roll(tags[target], len(tags[target]) // 2)}
    assert verdict(shifted, target).conclusion == "no_relation"
