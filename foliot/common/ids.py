"""Ids that sort by the time at which they were made, so new rows land side by side in an index."""

import os
import time


def new_uuid(at: int) -> str:
    """A version 7 UUID. The clock's microseconds keep those of one millisecond in order."""
    tail = f"{time.time_ns() // 1000 % 16**10:010x}{os.urandom(4).hex()}"
    return f"{_time_part(at)}-7{tail[:3]}-8{tail[3:6]}-{tail[6:]}"


def lowest_uuid(at: int) -> str:
    """Sorts before every id that is made from that time on."""
    return f"{_time_part(max(at, 0))}-0000-0000-000000000000"


def time_of_uuid(uuid: str) -> int:
    return int(uuid[:8] + uuid[9:13], 16)


def _time_part(at: int) -> str:
    return f"{at >> 16:08x}-{at & 0xFFFF:04x}"
