"""From the bytes of a workflow file to a Workflow, or to what is wrong with it. No I/O."""
