"""From a workflow file to an immutable Workflow. No I/O."""
