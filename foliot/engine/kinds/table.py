"""What each kind of step does, by the name that `workflows.kinds` gives it."""

from foliot.engine.kinds.child import ChildKind
from foliot.engine.kinds.signal import SignalKind
from foliot.engine.kinds.sleep import SleepKind
from foliot.engine.kinds.task import TaskKind
from foliot.engine.kinds.wait import WaitKind
from foliot.engine.run.kind import Kinds

KINDS: Kinds = {
    "task": TaskKind(),
    "sleep": SleepKind(),
    "wait": WaitKind(),
    "signal": SignalKind(),
    "workflow": ChildKind(),
}
