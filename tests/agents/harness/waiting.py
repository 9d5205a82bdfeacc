"""Waiting for a condition, since no fixed delay suits both a quiet and a loaded machine."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Seconds after which a wait is taken for a hang. A passing test never waits them out.
PATIENCE = float(os.environ.get("EFFACE_PATIENCE", "240"))


def wait_for(condition: Callable[[], T | None], what: str, every: float = 0.2) -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up waiting for {what}")
        time.sleep(every)
    return value
