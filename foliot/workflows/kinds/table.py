"""The key that makes a step one of each kind. A step with none of them is a task."""

from foliot.workflows.kinds.child import Child
from foliot.workflows.kinds.signal import SendSignal
from foliot.workflows.kinds.sleep import Sleep
from foliot.workflows.kinds.wait import Wait
from foliot.workflows.model.kind_block import KindBlock

BLOCKS: dict[str, type[KindBlock]] = {
    "sleep": Sleep,
    "wait": Wait,
    "signal": SendSignal,
    "workflow": Child,
}
