"""Taking due work from the task table, and recording the answers to it."""
