"""`foliot_sdk.replies` under the name that it has inside the server."""

from foliot_sdk.replies import *  # noqa: F403
