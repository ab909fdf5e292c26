"""The rules that change a run: how steps begin, are tried and end, and how the run ends."""
