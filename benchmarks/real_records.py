"""Public plant records, with each one's target and the tags that are not its inputs.

They are not part of the project. Put them in ../shared/data/series beside the checkout.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tagsift.arrays import FloatArray

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "series"


@dataclass(frozen=True)
class Case:
    file: str
    target: str
    longest_lag: int
    """That the baselines get."""
    not_inputs: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.file}: {self.target}"


SULFUR = ("h2s", "so2")
BOILER = ("time_s", "drum_pressure", "excess_oxygen", "water_level", "steam_flow")
EVAPORATOR = ("dry_matter", "product_flow", "product_temp")
TURBINE = ("CO", "NOX")
AIR = ("timestamp", "CO(GT)", "NMHC(GT)", "C6H6(GT)", "NOx(GT)", "NO2(GT)")

CASES = [
    Case("gas_furnace", "co2_pct", 10),
    Case("debutanizer", "butane_c4", 30),
    Case("sru", "h2s", 20, SULFUR),
    Case("sru", "so2", 20, SULFUR),
    Case("tclab_train", "T1", 60, ("Time", "T2")),
    Case("daisy_exchanger", "outlet_temp", 20, ("time_s",)),
    Case("daisy_steamgen", "drum_pressure", 60, BOILER),
    Case("daisy_steamgen", "excess_oxygen", 60, BOILER),
    Case("daisy_steamgen", "steam_flow", 60, BOILER),
    Case("daisy_evaporator", "dry_matter", 20, EVAPORATOR),
    Case("daisy_evaporator", "product_temp", 20, EVAPORATOR),
    Case("kamyr_digester", "Y-Kappa", 8, ("Observation",)),
    Case("gas_turbine_2011", "NOX", 10, TURBINE),
    Case("air_quality", "CO(GT)", 10, AIR),
]
# The same files' other outputs.
OTHER_CASES = [
    Case("daisy_steamgen", "water_level", 60, BOILER),
    Case("daisy_evaporator", "product_flow", 20, EVAPORATOR),
    Case("gas_turbine_2011", "CO", 10, TURBINE),
    Case("air_quality", "C6H6(GT)", 10, AIR),
    Case("air_quality", "NOx(GT)", 10, AIR),
    Case("air_quality", "NO2(GT)", 10, AIR),
]


def load_case(case: Case) -> dict[str, FloatArray]:
    """The inputs, then the target."""
    frame = pl.read_csv(FOLDER / f"{case.file}.csv", infer_schema_length=None)
    inputs = [name for name in frame.columns if name not in (*case.not_inputs, case.target)]
    return {name: np.array(frame[name].cast(pl.Float64)) for name in [*inputs, case.target]}
