"""Times ways to do one job in turn, so that all meet the same clocks and the same noise."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

ROUNDS = 15


class Way(NamedTuple):
    name: str
    call: Callable[[], Any]
    # Waits for the calls so far.
    finish: Callable[[], Any]
    # Gives a NumPy array of what one call gave or wrote.
    values: Callable[[Any], Any]


def seconds_of(ways: list[Way], calls: int, expected: Any) -> dict[str, float]:
    """The least time for one call in any round. It first checks each way's result."""
    import numpy

    for way in ways:
        result = way.call()
        way.finish()
        found = way.values(result)
        numpy.testing.assert_allclose(found, expected, rtol=1e-4, err_msg=way.name)
    least = {way.name: float("inf") for way in ways}
    for _ in range(ROUNDS):
        for name, call, finish, _ in ways:
            # The caches hold another way's arrays, and its threads may still be spinning.
            warm = time.perf_counter() + 0.02
            while time.perf_counter() < warm:
                call()
                finish()
            start = time.perf_counter()
            for _ in range(calls):
                call()
            finish()
            least[name] = min(least[name], (time.perf_counter() - start) / calls)
    return least
