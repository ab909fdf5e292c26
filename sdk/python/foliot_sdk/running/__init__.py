"""Running a step's function for one attempt, on a thread or an event loop."""
