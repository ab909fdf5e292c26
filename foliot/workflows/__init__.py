"""From a workflow file to an immutable Workflow. No files, database or network."""
