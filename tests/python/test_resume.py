"""Ctrl-C leaves a checkpoint, and `resume=True` goes on from it."""

import contextlib
import io
import time
from pathlib import Path

import pytest

import cosen

OPTIONS = {"epochs": 3, "batch_size": 8, "threads": 1}


class ImpatientTerminal(io.StringIO):
    """Presses Ctrl-C when the bar of training is drawn for the second time."""

    def isatty(self):
        return True

    def write(self, text):
        super().write(text)
        if "Training" in text and self.getvalue().count("Training") == 2:
            raise KeyboardInterrupt
        time.sleep(0.21)  # so that the next step's report is due to be drawn


@pytest.fixture(params=["folder", "samples", "vectors"])
def data(request, photos, samples, vectors):
    return {"folder": (photos,), "samples": samples, "vectors": vectors}[request.param]


def test_an_interrupted_run_ends_in_the_same_model(data, model_bytes):
    unbroken = cosen.train(*data, save=False, verbose=False, **OPTIONS)
    with (
        pytest.raises(KeyboardInterrupt, match="resume=True"),
        contextlib.redirect_stderr(ImpatientTerminal()),
    ):
        cosen.train(*data, **OPTIONS)
    [folder] = Path("runs").iterdir()
    assert not (folder / "model.safetensors").exists()
    with pytest.raises(cosen.Error, match="holds an interrupted run"):
        cosen.train(*data, out=folder, **OPTIONS)

    resumed = cosen.train(*data, resume=True, **OPTIONS)
    assert resumed.results["epochs"] == unbroken.results["epochs"]
    finished = cosen.train(*data, resume=True, **OPTIONS)
    for model in resumed, finished:
        assert model_bytes(model) == model_bytes(unbroken)
        assert model.results["classes"] == unbroken.results["classes"]
    assert list(Path("runs").iterdir()) == [folder]


def test_other_vectors_are_not_resumed(vectors):
    features, labels = vectors
    cosen.train(features, labels, epochs=1)
    features[0, 0] += 1
    with pytest.raises(cosen.Error, match="cannot be resumed with other data"):
        cosen.train(features, labels, epochs=1, resume=True)
