"""Which tags a survey uses as inputs."""

import numpy as np

from tagsift.arrays import IntArray
from tagsift.errors import InputError
from tagsift.survey.options import SurveyOptions
from tagsift.tables.roles import default_inputs, resolve_inputs
from tagsift.tables.table import Table, unknown_column


def offered_inputs(table: Table, options: SurveyOptions) -> list[str]:
    """The caller's inputs or else every number column, with the forced and excluded applied."""
    for name in options.exclude_inputs:
        if name not in table.numbers and name not in (*table.texts, table.time_column):
            raise unknown_column(name, "exclude_inputs: tag", table.numbers)
    if options.inputs is None:
        names = [name for name in table.numbers if name != options.target]
    else:
        names, _ = resolve_inputs(table, options.target, options.inputs)
    for name in options.force_inputs:
        _check_named(table, options, name, "force_inputs")
    excluded = set(options.exclude_inputs)
    names = [name for name in dict.fromkeys(names + options.force_inputs) if name not in excluded]
    for name in _with_delays(options):
        _check_named(table, options, name, "dynamic.delays")
        if name not in names:
            raise InputError(f"dynamic.delays names {name!r}, which is not among the inputs.")
    if not names:
        cause = "exclude_inputs leaves" if excluded else "The data has"
        raise InputError(f"{cause} no number column besides the target to use in inputs.")
    return names


def without_counters(
    table: Table, options: SurveyOptions, names: list[str], development_rows: IntArray
) -> tuple[list[str], list[str]]:
    """Drop the counters that the caller did not name, and say so. The test part has no say."""
    if options.inputs is not None:
        return names, []
    named = {*options.force_inputs, *_with_delays(options)}
    in_order = np.array_equal(development_rows, np.arange(len(development_rows)))
    rows = slice(len(development_rows)) if in_order else development_rows
    early = {name: table.numbers[name][rows] for name in names if name not in named}
    others, notes = default_inputs(Table(len(development_rows), early), None)
    kept = named.union(others)
    if not kept:
        raise InputError(f"inputs: nothing is left. {notes[0]} To use one, name it in inputs.")
    return [name for name in names if name in kept], notes


def _with_delays(options: SurveyOptions) -> list[str]:
    return list(options.dynamic.delays or ()) if options.dynamic else []


def _check_named(table: Table, options: SurveyOptions, name: str, field: str) -> None:
    if name == options.target:
        raise InputError(f"{field} names the target {name!r}.")
    table.require_number(name, f"{field}: tag")
    if name in options.exclude_inputs:
        raise InputError(f"{name!r} is in both {field} and exclude_inputs.")
