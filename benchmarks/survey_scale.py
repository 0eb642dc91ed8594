"""Default surveys in the library on every core, from a usual size to a year of minutes."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.measure import peak_megabytes, print_table, wants_quick
from tagsift.plants import FAMILIES, simulate
from tagsift.survey.pipeline import warm_up
from tagsift.survey.run import run_survey

SIZES = [(20_000, 15), (200_000, 15), (525_600, 100), (50_000, 1_000)]
HEADINGS = ["Rows", "Inputs", "Subsets up to", "Models", "Seconds", "Core seconds", "MB", "Verdict"]


def measured(size):
    plant = simulate(FAMILIES["debarking"], 7, *size)
    table, truth = plant.to_table(), set(plant.delays)
    del plant
    warm_up()
    surveys, wall, cpu = [], time.perf_counter(), time.process_time()
    memory = peak_megabytes(lambda: surveys.append(run_survey(table, "y")))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    result = surveys[0].result
    models = result.candidates_evaluated.static + result.candidates_evaluated.dynamic
    verdict = "right" if {driver.name for driver in result.inputs} == truth else "wrong"
    return [*size, surveys[0].settings.max_inputs, models, wall, cpu, memory, verdict]


def main():
    sizes = SIZES[:2] if wants_quick(__doc__) else SIZES
    # A process for each size, so that none inherits another's memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(HEADINGS, pool.map(measured, sizes))


if __name__ == "__main__":
    main()
