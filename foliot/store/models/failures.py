"""Indexes for finding what went wrong. A run whose steps all succeed at once is in neither."""

from foliot.store.models.base import add_index
from foliot.store.models.runs import Run, Step

# It has all that a search or an app's health asks of such a run, since their rows lie far apart.
add_index(
    Run,
    "run_unsuccessful",
    "status app_id created_at id workflow error_step error_class error_cause uuid",
    "status IN ('failed', 'cancelled')",
)
add_index(Step, "step_by_error", "error_class name run", "error_class IS NOT NULL")
