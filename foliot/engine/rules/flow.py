"""What follows a change: which steps open or are skipped, and whether the run has ended."""

from foliot.engine import links
from foliot.engine.rules import ending, for_each, keys, steps, trigger_rules, undo
from foliot.engine.run.run import Run
from foliot.engine.values import payloads, scope, sizes
from foliot.store.flow import concurrency
from foliot.store.runs.records import Failure, SkipCause, StepRecord, TaskRecord

MAX_EFFORT = 8 * 1024 * 1024
"""One answer could open a million items. Past this much work, the rest waits for another write."""

_EFFORT_OF_A_ROW = 40_000
"""So a change opens about 200 items or steps, which takes Postgres some 50 ms."""


def begin(run: Run) -> None:
    queue_up(run)
    run.decidable.extend(run.step(name) for name in run.workflow.first_steps)


def queue_up(run: Run) -> None:
    """Under `concurrency`, a run that starts or reopens does nothing until it has a place."""
    rule, record = run.workflow.concurrency, run.record
    if rule is None:
        return
    key = keys.value_of(rule.key, scope.Scope(run))
    queue = concurrency.queue_of(record.app_id, record.workflow, key.text)
    # A child that queued behind its own ancestor would wait for ever, so it shares that place.
    if not run.source.ancestor_holds(queue):
        can_displace = rule.queue == "latest" or (rule.queue == "replace" and key.is_whole)
        record.place = "waiting"
        run.queue_joined = concurrency.Arrival(queue, key.text, can_displace and record.id == 0)


def advance(run: Run) -> None:
    record = run.record
    while True:
        while run.decidable and record.place != "waiting":
            step = run.decidable.popleft()
            if run.effort > MAX_EFFORT:
                _put_off(run, step)
            else:
                _go_on_with(run, step)
        if record.status != "running" or record.open_steps or not ending.go_on(run):
            return


def take_up(run: Run, step: StepRecord) -> None:
    """Go on with a step that an earlier change had to put off."""
    step.task = None
    run.touch(step)
    if step.status != "pending" or not step.open_dependencies:
        run.decidable.append(step)


def _put_off(run: Run, step: StepRecord) -> None:
    if step.status == "pending" or (step.status == "waiting" and step.item_counts):
        steps.give_task(run, step, TaskRecord("decide", run.now))


def _go_on_with(run: Run, step: StepRecord) -> None:
    if step.task and step.task.phase == "decide":
        step.task = None
        run.touch(step)
    if step.status == "pending":
        run.effort += _EFFORT_OF_A_ROW
        try:
            _decide(run, step)
        except payloads.TooLarge as error:
            steps.fail(run, step, Failure("invalid_input", str(error)))
    if step.status == "waiting" and step.item_counts:
        for item in for_each.items_to_open(run, step):
            if not (run.spec(item).undoes and undo.pass_over_if_needless(run, item)):
                steps.enqueue(run, item, run.now)
            run.effort += _EFFORT_OF_A_ROW
            if run.effort > MAX_EFFORT and step.item_counts.pending:
                _put_off(run, step)
                return
        for_each.end_if_done(run, step)


def fail_to_spawn(run: Run, message: str) -> None:
    run.record.failure = Failure("spawn_failed", message)
    steps.cancel_open(run, run.all_steps())
    run.record.open_steps = 0


def objection(run: Run, step: StepRecord) -> tuple[SkipCause, str] | None:
    """Why the step's trigger rule skips it, given that its dependencies have ended."""
    spec = run.spec(step)
    outcomes = {other.name: trigger_rules.outcome(other) for other in run.named(spec.depends_on)}
    return trigger_rules.objection(spec.trigger_rule, outcomes)


def _decide(run: Run, step: StepRecord) -> None:
    spec = run.spec(step)
    if why_not := objection(run, step):
        steps.pass_over(run, step, *why_not)
        return
    if step.stays_skipped:
        steps.skip_again(run, step)
        return
    if spec.undoes and undo.pass_over_if_needless(run, step):
        return
    if spec.when and not step.item_counts:
        scope.require_readable(run, (condition.path for condition in spec.when))
        values = scope.Scope(run)
        if unmet := next((each for each in spec.when if not values.holds(each)), None):
            steps.pass_over(run, step, "condition", f"'{unmet.describe()}' does not hold")
            return
    if spec.link_waits and (problem := links.problem(run)):
        steps.fail(run, step, Failure("invalid_input", problem))
        return
    if spec.dispatch:
        size = sizes.of_inputs(run, step)
        payloads.require_within(size, payloads.MAX_INPUT_BYTES, "its dependencies' outputs are")
    if spec.for_each:
        for_each.begin(run, step, spec.for_each)
    else:
        steps.enqueue(run, step, run.now)
