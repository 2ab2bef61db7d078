"""Rivals take turns, since a shared machine's speed drifts. The median round counts."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COSEN = ROOT / "build/bin/cosen"

# Does some work and returns the images a second.
Turn = Callable[[], float]

# Seconds between turns, for the other side's threads to stop spinning.
PAUSE = 0.3


def race(cosen: Turn, rivals: dict[str, Turn], rounds: int) -> None:
    """Prints each side's speed, and cosen's ratio to the fastest rival."""
    turns = {"cosen": cosen} | rivals
    speeds: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(rounds):
        for name, turn in turns.items():
            time.sleep(PAUSE)
            speeds[name].append(turn())

    for name, figures in speeds.items():
        print(f"{name:14} {statistics.median(figures):7.1f} images a second")
    fastest = max(rivals, key=lambda name: statistics.median(speeds[name]))
    ratios = [ours / theirs for ours, theirs in zip(speeds["cosen"], speeds[fastest], strict=True)]
    print(
        f"cosen is {statistics.median(ratios):.2f} times as fast as {fastest};"
        f" rounds ran from {min(ratios):.2f} to {max(ratios):.2f}"
    )
