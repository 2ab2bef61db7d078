"""Time a loaded model beside ONNX Runtime on its export: the same 8-bit images, cores and fp32."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from turns import Turn, race

import cosen

SECONDS_A_TURN = 1


def turn_of(call: Callable[[], object], images: int) -> Turn:
    def turn() -> float:
        call()  # wakes the threads
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < SECONDS_A_TURN:
            call()
            calls += 1
        return calls * images / seconds

    return turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="resnet18")
    parser.add_argument("--image-size", type=int, default=224)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[64, 1])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    side, threads = options.image_size, options.threads
    count = max(*options.batch_sizes, 16)
    noise = np.random.default_rng(0).integers(256, size=(count, side, side, 3), dtype=np.uint8)
    warnings.simplefilter("ignore", cosen.DataWarning)
    model = cosen.train(
        noise[:16],
        np.arange(16) % 2,
        model=options.model,
        weights="none",
        image_size=side,
        epochs=1,
        save=False,
        verbose=False,
    )
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as scratch:
        model.export(Path(scratch) / "model.onnx")
        runtime = onnxruntime.InferenceSession(Path(scratch) / "model.onnx", settings)
    name = runtime.get_inputs()[0].name

    def compare(images: np.ndarray) -> None:
        ours = turn_of(lambda: model.predict(images, threads=threads), len(images))
        theirs = turn_of(lambda: runtime.run(None, {name: images}), len(images))
        race(ours, {"ONNX Runtime": theirs}, options.rounds)

    for size in options.batch_sizes:
        print(f"Batches of {size}")
        compare(noise[:size])


if __name__ == "__main__":
    main()
