"""What a process and all its descendants use."""

import psutil


def family(pid):
    head = psutil.Process(pid)
    return [head, *head.children(recursive=True)]


def cpu_seconds(pid):
    """So far, with that of descendants that have ended."""
    times = [process.cpu_times() for process in family(pid)]
    return sum(t.user + t.system + t.children_user + t.children_system for t in times)


def megabytes(pid, kind):
    """`pss` divides a shared page between the processes that map it. `rss` counts it in each."""
    return sum(getattr(process.memory_full_info(), kind) for process in family(pid)) / 1e6


def sockets(pid):
    return [found for process in family(pid) for found in process.net_connections()]
