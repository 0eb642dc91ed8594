"""Settings that the caller left open give way until the search fits the limits."""

from tagsift.survey.options import SurveyOptions
from tagsift.survey.workload import SurveyLimits, Workload


def narrowed(
    full: Workload, options: SurveyOptions, limits: SurveyLimits
) -> tuple[Workload, list[str]]:
    """Smaller subsets down to pairs, then only the largest windows, then single inputs."""
    seconds, work = min(limits.default_seconds, limits.max_seconds), full

    def can_shrink(smallest: int) -> bool:
        fewest = max(smallest, options.min_inputs)
        return options.max_inputs is None and work.settings.max_inputs > fewest

    def is_too_wide() -> bool:
        static = work.stages.get("static")
        return static is not None and static.memory > limits.max_search_bytes

    while (can_shrink(2) and work.seconds > seconds) or (can_shrink(1) and is_too_wide()):
        work = work.changed(max_inputs=work.settings.max_inputs - 1)
    # A caller who asks for large subsets has chosen to wait for them.
    patience = seconds if options.max_inputs is None and not options.dynamic else limits.max_seconds
    while work.seconds > patience and not options.window_sizes and work.settings.window_sizes[1:]:
        work = work.changed(window_sizes=work.settings.window_sizes[1:])
    if can_shrink(1) and work.seconds > patience:
        work = work.changed(max_inputs=1)
    return work, _notes(full, work)


def _notes(full: Workload, work: Workload) -> list[str]:
    changed = [
        f"{name} is {getattr(work.settings, name)} instead of {getattr(full.settings, name)}"
        for name in ("max_inputs", "window_sizes")
        if getattr(work.settings, name) != getattr(full.settings, name)
    ]
    if not changed:
        return []
    return [
        f"The search for candidates was narrowed from {full.candidates:,} to {work.candidates:,} "
        f"models: {' and '.join(changed)}. Give these settings, or fewer inputs, for a wider one."
    ]
