"""The API, one method for each route."""

from foliot.sdk.admin_calls import AdminCalls
from foliot.sdk.run_calls import RunCalls
from foliot.sdk.workflow_calls import WorkflowCalls


class Client(RunCalls, WorkflowCalls, AdminCalls):
    """Safe to share between threads and over a fork. Lists fetch their pages as needed."""
