"""Time whole epochs of `cosen train` beside PyTorch's bare step: the same network, batch and cores.

cosen's epochs include augmentation, validation, cost learning and checkpoints. PyTorch runs in each
of its settings, each in a process of its own, and the fastest counts. Both use fp32.
"""

import argparse
import json
import multiprocessing
import re
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import torch
from turns import COSEN, ROOT, race

sys.path.append(str(ROOT / "tests/reference"))
from twin import load_twin

CLASSES = 10
WARM_UP_STEPS = 2


def peak_megabytes(process: int | None) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) >> 10


def serve_pytorch(model_file: Path, batch: int, steps: int, setting: str, pipe: Connection) -> None:
    layout = torch.contiguous_format if setting == "eager" else torch.channels_last
    model = load_twin(model_file)
    for weight in model.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=layout)
    forward = torch.compile(model) if setting == "compile" else model
    optimiser = torch.optim.SGD(
        model.parameters(), lr=0.01, momentum=0.9, nesterov=True, weight_decay=5e-4, fused=True
    )
    side = model.network["input"]["width"]
    images = torch.randn(batch, 3, side, side).contiguous(memory_format=layout)
    labels = torch.arange(batch) % CLASSES

    def run(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(forward(images), labels))
            optimiser.step()
        return count * batch / (time.perf_counter() - start)

    pipe.send(run(WARM_UP_STEPS))
    while pipe.recv():
        pipe.send(run(steps))


class PyTorch:
    def __init__(self, model_file: Path, batch: int, steps: int, setting: str) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("spawn").Process(
            target=serve_pytorch, args=(model_file, batch, steps, setting, theirs)
        )
        self.process.start()
        self.pipe.recv()

    def __call__(self) -> float:
        self.pipe.send(True)
        return float(self.pipe.recv())


class Cosen:
    """The real command, which is paused after each epoch."""

    def __init__(self, arguments: list[str], out: Path) -> None:
        subprocess.run(
            [*arguments, "--epochs=1", f"--out={out / 'first'}"], check=True, capture_output=True
        )
        self.model_file = out / "first/model.safetensors"
        self.images = int(json.loads((out / "first/metrics.json").read_text())["images_trained"])
        self.process = subprocess.Popen(
            [*arguments, "--epochs=200", f"--out={out / 'timed'}"], stderr=subprocess.PIPE
        )
        self()

    def __call__(self) -> float:
        assert self.process.stderr
        start = time.perf_counter()
        self.process.send_signal(signal.SIGCONT)
        next(line for line in self.process.stderr if line.startswith(b"Epoch"))
        self.process.send_signal(signal.SIGSTOP)
        return self.images / (time.perf_counter() - start)


def write_noise(path: Path, images: int, side: int) -> None:
    """Long-tailed classes, since the cost learner's work depends on them."""
    random = np.random.default_rng(0)
    shares = np.geomspace(1, 0.1, CLASSES)
    np.savez(
        path,
        x_train=random.integers(256, size=(images, side, side, 3), dtype=np.uint8),
        y_train=random.choice(CLASSES, images, p=shares / shares.sum()),
        x_test=random.integers(256, size=(CLASSES, side, side, 3), dtype=np.uint8),
        y_test=np.arange(CLASSES),
    )


def main() -> None:
    settings = ["eager", "channels_last", "compile"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="resnet32")
    parser.add_argument("--image-size", type=int, default=32)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--images", type=int, default=5000, help="in cosen's data")
    parser.add_argument("--steps", type=int, default=6, help="in each of PyTorch's turns")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--settings", nargs="+", choices=settings, default=settings)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "noise.npz"
        write_noise(data, options.images, options.image_size)
        arguments = [str(COSEN), "train", str(data), "--weights=none", "--augment=mirror,shift"]
        arguments += ["--optimiser=sgd"]
        arguments += [f"--model={options.model}", f"--image-size={options.image_size}"]
        cosen = Cosen([*arguments, f"--batch-size={options.batch_size}"], Path(scratch))
        rivals = {
            name: PyTorch(cosen.model_file, options.batch_size, options.steps, name)
            for name in options.settings
        }
        try:
            race(cosen, dict(rivals), options.rounds)
            processes = {name: rival.process.pid for name, rival in rivals.items()}
            for name, process in ({"cosen": cosen.process.pid} | processes).items():
                print(f"{name:14} {peak_megabytes(process):7} MB at most")
        finally:
            cosen.process.kill()
            for rival in rivals.values():
                rival.pipe.send(False)


if __name__ == "__main__":
    main()
