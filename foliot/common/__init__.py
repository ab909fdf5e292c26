"""What every layer uses: time, ids, JSON, logs and counters."""
