"""Time cosen's training step beside PyTorch's: the same network, batch and cores, in fp32.

PyTorch runs in each of its settings and the fastest counts. The two sides take turns, since a
shared machine's speed drifts, and the result is the median of the rounds' ratios.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/reference"))
from twin import Description, Twin  # noqa: E402

# Runs a number of steps and returns the seconds that they took.
Timer = Callable[[int], float]

WARM_UP_STEPS = 3
# Seconds between turns, for the other side's threads to stop spinning.
PAUSE = 0.3


def pytorch_timer(network: Description, batch: int, setting: str) -> Timer:
    layout = torch.contiguous_format if setting == "eager" else torch.channels_last
    model = Twin(network)
    for weight in model.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=layout)
    forward = torch.compile(model) if setting == "compile" else model
    optimiser = torch.optim.SGD(
        model.parameters(), lr=0.01, momentum=0.9, nesterov=True, weight_decay=5e-4, fused=True
    )
    side = network["input"]["width"]
    images = torch.randn(batch, 3, side, side).contiguous(memory_format=layout)
    labels = torch.arange(batch) % 10

    def run(steps: int) -> float:
        start = time.perf_counter()
        for _ in range(steps):
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(forward(images), labels))
            optimiser.step()
        return time.perf_counter() - start

    return run


def start_cosen(network: str, side: int, batch: int) -> tuple[Description, Timer]:
    command = [str(ROOT / "build/bin/training_step"), network, str(side), str(batch)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    requests, replies = process.stdin, process.stdout
    assert requests and replies

    def run(steps: int) -> float:
        print(steps, file=process.stdin, flush=True)
        return float(replies.readline())

    return json.loads(replies.readline()), run


def main() -> None:
    settings = ["eager", "channels_last", "compile"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="resnet32")
    parser.add_argument("--image-size", type=int, default=32)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--steps", type=int, default=4, help="in each round")
    parser.add_argument("--settings", nargs="+", choices=settings, default=settings)
    options = parser.parse_args()

    network, cosen = start_cosen(options.model, options.image_size, options.batch_size)
    timers = {"cosen": cosen}
    timers |= {name: pytorch_timer(network, options.batch_size, name) for name in options.settings}
    for timer in timers.values():
        timer(WARM_UP_STEPS)

    speeds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(options.rounds):
        for name, timer in timers.items():
            time.sleep(PAUSE)
            speeds[name].append(options.steps * options.batch_size / timer(options.steps))

    for name, rounds in speeds.items():
        print(f"{name:14} {statistics.median(rounds):7.1f} images a second")
    fastest = max(options.settings, key=lambda name: statistics.median(speeds[name]))
    ratios = [ours / theirs for ours, theirs in zip(speeds["cosen"], speeds[fastest], strict=True)]
    print(
        f"cosen is {statistics.median(ratios):.2f} times as fast as PyTorch {torch.__version__}"
        f" ({fastest}); rounds ran from {min(ratios):.2f} to {max(ratios):.2f}"
    )


if __name__ == "__main__":
    main()
