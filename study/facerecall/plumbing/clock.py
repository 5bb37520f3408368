"""The time that a session measures."""

import sys
import time
from datetime import UTC, datetime


class Clock:
    def seconds(self) -> float:
        """Steady, whatever is done to the computer's clock. It runs on through sleep."""
        if sys.platform == "linux":
            return time.clock_gettime(time.CLOCK_BOOTTIME)
        if sys.platform == "darwin":
            return time.clock_gettime(time.CLOCK_MONOTONIC)
        return time.perf_counter()

    def seconds_since(self, moment: str) -> float:
        return (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
