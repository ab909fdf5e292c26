"""What the API answers, as plain dictionaries. A later server may add members."""

# ruff: noqa: F403
from foliot_sdk.replies.apps import *
from foliot_sdk.replies.calls import *
from foliot_sdk.replies.repairs import *
from foliot_sdk.replies.runs import *
from foliot_sdk.replies.schedules import *
from foliot_sdk.replies.tasks import *
from foliot_sdk.replies.triggers import *
from foliot_sdk.replies.workflows import *
from foliot_sdk.replies.workspaces import *
