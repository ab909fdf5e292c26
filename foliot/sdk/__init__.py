"""`foliot_sdk` under the name that it has inside the server. The objects are the same."""

from foliot.sdk import replies as replies
from foliot_sdk import *  # noqa: F403
from foliot_sdk import __all__ as __all__
