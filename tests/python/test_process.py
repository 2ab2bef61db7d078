"""The package shares its process: with threads, signals, forks and other libraries."""

import signal
import subprocess
import sys

import pytest


def python(code, *arguments):
    program = [sys.executable, "-c", code, *arguments]
    return subprocess.run(program, stdout=subprocess.PIPE, text=True, timeout=300, check=False)


@pytest.mark.parametrize(
    "work",
    [
        "cosen.train(sys.argv[1], epochs=100_000, verbose=False, save=False)",
        "cosen.compare(sys.argv[1], epochs=100_000, verbose=False, save=False)",
        "model.predict([np.zeros((1000, 1000), np.uint8)] * 100_000)",
    ],
)
def test_other_threads_run_during_work_and_ctrl_c_stops_it(work, photos, run):
    # The work would take far longer, and only a thread that gets the GIL can end it.
    done = python(
        f"""
import signal, sys, threading
import cosen, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
model = cosen.load(sys.argv[2])
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    {work}
finally:
    print(len(model.predict(sys.argv[1])))
""",
        photos,
        run,
    )
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "64\n")


def test_a_forked_child_can_use_the_parents_model(run):
    code = """
import multiprocessing, sys
import cosen
from PIL import Image
Image.new("RGB", (600, 600), "red").save("red.tif")
model = cosen.load(sys.argv[1])
def predict():
    return model.predict(["red.tif"] * 8, threads=2).tolist()
expected = predict()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(predict).get(60) == expected == predict())
"""
    assert python(code, run).stdout == "True\n"


@pytest.mark.parametrize(
    "order", ["cosen, torch, onnx, onnxruntime", "onnxruntime, onnx, torch, cosen"]
)
def test_it_works_beside_libraries_with_their_own_openmp_onednn_and_protobuf(order, photos):
    code = f"""
import sys, {order}
def convolve():
    return torch.conv2d(torch.ones(8, 16, 32, 32), torch.ones(16, 16, 3, 3)).mean().item()
before = convolve()
cosen.train(sys.argv[1], epochs=1).export("model.onnx")
onnx.checker.check_model("model.onnx")
print(before, convolve(), onnxruntime.InferenceSession("model.onnx").get_inputs()[0].name)
"""
    done = python(code, photos)
    assert (done.returncode, done.stdout) == (0, "144.0 144.0 images\n")


def test_it_needs_no_optional_package(run):
    code = """
import sys
sys.modules.update(PIL=None, sklearn=None, torch=None)
import cosen, numpy as np
print(len(cosen.load(sys.argv[1]).predict([np.zeros((8, 8))])))
"""
    assert python(code, run).stdout == "1\n"
