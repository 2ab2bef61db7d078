"""ONNX Runtime, given an exported file and the code in docs/export.md, answers as cosen does."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from PIL import Image
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("COSEN_BIN", ROOT / "build/bin")) / "cosen"
CLASSES = ["ash", "birch", "chêne"]
COSTS = ",ash,birch,chêne\nash,0,1,2\nbirch,9,0,4\nchêne,30,20,1\n"
FLOORS = "--min-recall chêne=0.8 --min-recall birch=0.5 --confidence 0.6"
# Resizing in another order of operations rounds a few pixels to the next level.
TOLERANCE = 2e-3
# That can carry a picture that lies on a decision's boundary across it. A wrong rule moves several.
MOST_ON_A_BOUNDARY = 1

Answers = list[tuple[str, bool]]
Painter = Callable[[np.ndarray], Image.Image]


def colour(values: np.ndarray) -> Image.Image:
    return Image.fromarray((255 * values).astype(np.uint8))


def grey(values: np.ndarray) -> Image.Image:
    return colour(values[..., 0])


def deep_grey(values: np.ndarray) -> Image.Image:
    return Image.fromarray((1000 + 3000 * values[..., 0]).astype(np.uint16))


def draw(folder: Path, counts: list[int], size: tuple[int, int], paint: Painter) -> Path:
    """Blotchy pictures whose tint hints at the class, so that classes overlap."""
    random = np.random.default_rng(sum(counts))
    width, height = size
    for label, count in enumerate(counts):
        (folder / CLASSES[label]).mkdir(parents=True)
        for number in range(count):
            tint = 0.5 + 0.1 * (np.arange(3) == label) + random.normal(0, 0.06, 3)
            blotches = random.normal(0, 0.1, (height, width, 3))
            blotches = blotches[np.arange(height) // 5][:, np.arange(width) // 5]
            paint((tint + blotches).clip(0, 1)).save(folder / CLASSES[label] / f"{number}.png")
    return folder


def cosen(folder: Path, arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [PROGRAM, *arguments.split()],
        cwd=folder,
        env=os.environ | {"COSEN_CACHE": str(folder / "cache")},
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def train(
    folder: Path,
    flags: str,
    size: tuple[int, int] = (72, 50),
    paint: Painter = colour,
    weights: str = "none",
) -> Path:
    """Leaves a model in `run`, and pictures in `new` that it has not seen."""
    draw(folder / "train", [40, 24, 16], size, paint)
    draw(folder / "val", [15, 15, 15], size, paint)
    draw(folder / "test", [2, 2, 2], size, paint)
    draw(folder / "new", [20, 20, 20], size, paint)
    plan = f"--weights {weights} --epochs 3 --batch-size 16 --augment none"
    cosen(folder, f"train train --val val --test test --out run {plan} {flags}")
    return folder


def random_vgg16() -> dict[str, np.ndarray]:
    """In timm's layout, and scaled so that differences between pictures reach the last layer."""
    places = [0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28]
    widths = [3, 64, 64, 128, 128, 256, 256, 256] + [512] * 6
    shapes = {f"features.{at}": (widths[i + 1], widths[i], 3, 3) for i, at in enumerate(places)}
    shapes |= {"pre_logits.fc1": (4096, 512, 7, 7), "pre_logits.fc2": (4096, 4096, 1, 1)}
    random = np.random.default_rng(0)
    tensors = {}
    for name, shape in shapes.items():
        deviation = float(np.sqrt(2 / np.prod(shape[1:])))
        tensors[f"{name}.weight"] = deviation * random.standard_normal(shape, np.float32)
        tensors[f"{name}.bias"] = 0.05 * random.standard_normal(shape[0], np.float32)
    return tensors


def documented(name: str) -> Any:
    page = (ROOT / "docs/export.md").read_text()
    names: dict[str, Any] = {}
    exec(page.split("```python")[1].split("```")[0], names)
    return names[name]


def export(folder: Path, goal: str = "") -> Path:
    cosen(folder, f"export run --out model.onnx --overwrite {goal}")
    return folder / "model.onnx"


def metadata(model: Path) -> dict[str, Any]:
    return {entry.key: json.loads(entry.value) for entry in onnx.load(model).metadata_props}


def differences(answers: Answers, others: Answers) -> int:
    return sum(one != other for one, other in zip(answers, others, strict=True))


def agreed_answers(folder: Path, goal: str = "--unsure 0.3") -> Answers:
    """Each new picture's label and whether it is unsure, on which both programs agree."""
    lines = cosen(folder, f"predict run new --probabilities --format jsonl {goal}").stdout
    rows = [json.loads(line) for line in lines.splitlines()]
    model = export(folder, goal)
    onnx.checker.check_model(model, full_check=True)
    paths = [folder / row["path"] for row in rows]
    labels, probabilities, confidence, unsure = documented("classify")(model, paths)

    expected = np.array([[row["probabilities"][name] for name in CLASSES] for row in rows])
    assert np.ptp(expected, axis=0).max() > 20 * TOLERANCE, "the model tells no pictures apart"
    np.testing.assert_allclose(probabilities, expected, atol=TOLERANCE)
    chosen = [row["probabilities"][label] for row, label in zip(rows, labels, strict=True)]
    np.testing.assert_allclose(confidence, chosen, atol=TOLERANCE)
    answers = list(zip(labels, unsure.tolist(), strict=True))
    predicted = [(row["label"], row["unsure"]) for row in rows]
    assert differences(answers, predicted) <= MOST_ON_A_BOUNDARY
    return answers


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trained"), "--image-size 16")


@pytest.fixture(scope="module")
def usual_answers(trained):
    return agreed_answers(trained)


@pytest.mark.parametrize(
    "network", ["compact", "wide", "resnet32", "resnet18", "resnet34", "resnet50"]
)
def test_network_gives_the_same_answers(tmp_path, network):
    agreed_answers(train(tmp_path, f"--model {network} --image-size 40"))


@pytest.mark.skipif("COSEN_TEST_LARGE" not in os.environ, reason="set COSEN_TEST_LARGE to run it")
def test_vgg16_gives_the_same_answers_from_a_map_that_is_not_square(tmp_path):
    save_file(random_vgg16(), tmp_path / "vgg16.safetensors")
    agreed_answers(train(tmp_path, "--freeze all", size=(30, 20), weights="vgg16.safetensors"))


@pytest.mark.parametrize(
    "goal",
    [
        "--objective f1 --shares birch=0.8",
        "--objective accuracy --shares ash=0.8",
        "--costs costs.csv",
        "--min-recall chêne=0.85",
        FLOORS,
        f"--costs costs.csv {FLOORS}",
    ],
)
def test_another_goal_changes_the_answers_alike(trained, usual_answers, goal):
    (trained / "costs.csv").write_text(COSTS)
    answers = agreed_answers(trained, f"{goal} --unsure 0.3")
    assert differences(answers, usual_answers) > 2 * MOST_ON_A_BOUNDARY
    assert {unsure for _, unsure in answers} == {False, True}


def test_nothing_is_unsure_at_a_share_of_zero_even_where_a_floor_overrules(trained):
    assert not any(unsure for _, unsure in agreed_answers(trained, f"{FLOORS} --unsure 0"))


@pytest.mark.parametrize("rule", ["argmax", "bayes"])
def test_uncalibrated_rule_gives_the_same_answers(tmp_path, rule):
    train(tmp_path, f"--image-size 16 --method ce --rule {rule}")
    # The classes overlap, so one of them at least falls short of such a floor.
    floors = [f"--min-recall {name}=0.9 --confidence 0.6 --unsure 0.3" for name in CLASSES]
    usual = agreed_answers(tmp_path)
    assert sum(differences(agreed_answers(tmp_path, floor), usual) for floor in floors) > 2


def test_small_grey_pictures_are_enlarged_and_repeated_in_the_graph(tmp_path):
    agreed_answers(train(tmp_path, "--model resnet18 --image-size 40", (23, 14), grey))
    dimensions = onnx.load(tmp_path / "model.onnx").graph.input[0].type.tensor_type.shape.dim
    assert [size.dim_param or size.dim_value for size in dimensions] == ["batch", 14, 23, 1]


def test_metadata_gives_the_crop_and_window_of_deep_pictures(tmp_path):
    agreed_answers(train(tmp_path, "--crop 7,3,30,20", paint=deep_grey))
    facts = metadata(tmp_path / "model.onnx")
    assert (facts["crop"], facts["colour"]) == ([7, 3, 30, 20], "grey")
    assert 0 < facts["window"][0] < facts["window"][1] < 5000


def test_metadata_names_the_classes_and_the_goal(trained):
    facts = metadata(export(trained, "--objective accuracy --min-recall birch=0.5"))
    assert facts["class_names"] == CLASSES
    assert facts["class_shares"] == pytest.approx([0.5, 0.3, 0.2])
    assert "accuracy" in facts["goal"] and "50% for birch" in facts["goal"]


def test_one_picture_gets_the_answer_that_it_gets_in_a_batch(trained):
    classify, model = documented("classify"), export(trained, FLOORS)
    paths = sorted(trained.glob("new/*/0.png"))
    for alone, together in zip(classify(model, paths[:1]), classify(model, paths), strict=True):
        assert list(np.ravel(alone)) == pytest.approx(list(np.ravel(together[:1])), abs=1e-5)


def test_existing_file_is_replaced_only_with_overwrite(trained):
    (trained / "mine.onnx").write_text("mine")
    refused = cosen(trained, "export run --out mine.onnx", check=False)
    assert refused.returncode == 1 and "--overwrite" in refused.stderr
    assert (trained / "mine.onnx").read_text() == "mine"
    cosen(trained, "export run --out mine.onnx --overwrite")
    assert (trained / "mine.onnx").read_bytes() == export(trained).read_bytes()


@pytest.mark.parametrize(("out", "cause"), [("new", "folder"), ("no/m.onnx", "cannot be written")])
def test_place_that_cannot_hold_the_file_is_named(trained, out, cause):
    refused = cosen(trained, f"export run --out {out} --overwrite", check=False)
    assert refused.returncode == 1 and out in refused.stderr and cause in refused.stderr
