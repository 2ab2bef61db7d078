"""Puts the package of the build folder on the path, for the tests and the programs they start."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PROGRAMS = Path(os.environ.get("COSEN_BIN", Path(__file__).parents[2] / "build/bin")).resolve()

os.environ["PYTHONPATH"] = str(PROGRAMS.parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])

# Each class's usual colour, and its number of images.
CLASSES = {
    "keratosis": ((60, 170, 90), 20),
    "melanoma": ((180, 70, 60), 14),
    "nevus": ((80, 80, 190), 30),
}


def make_samples(seed):
    """Noisy colour pictures of 8 by 12 pixels, and their labels."""
    random = np.random.default_rng(seed)
    labels = np.repeat(list(CLASSES), [count for _, count in CLASSES.values()])
    colours = np.array([CLASSES[label][0] for label in labels])[:, None, None]
    images = colours + random.integers(-50, 50, (len(labels), 8, 12, 3))
    return images.astype(np.uint8), labels


def write_classes(folder, seed):
    """Writes `make_samples(seed)`, so that the files sort in its order."""
    for index, (image, label) in enumerate(zip(*make_samples(seed), strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{index:03}.png")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COSEN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def fixed_seed():
    """Some of scikit-learn's checks draw from NumPy's global generator."""
    np.random.seed(0)


@pytest.fixture(scope="session")
def command():
    """Runs the program that CMake built, and gives what it prints."""

    def run(*arguments):
        return subprocess.check_output([PROGRAMS / "cosen", *map(str, arguments)], text=True)

    return run


@pytest.fixture
def samples():
    """What `photos` holds."""
    return make_samples(0)


@pytest.fixture
def new_samples():
    """What `new_photos` holds."""
    return make_samples(1)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("data") / "photos", 0)


@pytest.fixture(scope="session")
def new_photos(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("data") / "new", 1)


@pytest.fixture(scope="session")
def run(command, photos, tmp_path_factory):
    """The folder of a run that the command line trained on `photos`."""
    folder = tmp_path_factory.mktemp("runs") / "run"
    command("train", photos, "--out", folder, "--epochs", 4, "--batch-size", 8, "--threads", 1)
    return folder


@pytest.fixture
def model(run):
    import cosen

    return cosen.load(run)


@pytest.fixture
def model_bytes():
    """Gives the file that a model saves."""

    def read(model):
        model.save("model", overwrite=True)
        return Path("model").read_bytes()

    return read


@pytest.fixture
def vectors():
    """Five features, of which two tell three classes apart, and their labels."""
    random = np.random.default_rng(0)
    labels = np.repeat([2, 10, 33], [120, 40, 20])
    features = random.normal(size=(len(labels), 5))
    features[labels == 10, 0] += 6
    features[labels == 33, 1] += 6
    return features, labels
