"""Runs the program as a user or a script would."""

import csv
import io
import json
import os
import random
import subprocess
from pathlib import Path
from typing import Any

import pytest

PROGRAMS = Path(os.environ.get("COSEN_BIN", Path(__file__).parents[2] / "build" / "bin"))
SIDE = 8
# The shade of each class's pictures.
CLASSES = {"007": 10, "=SUM(A1)": 70, 'café, "au lait"': 130, "<b>bold": 190}
QUICK = ("--epochs", "1", "--threads", "1")


def cosen(folder: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PROGRAMS.resolve() / "cosen", *arguments],
        cwd=folder,
        env={**os.environ, "COSEN_CACHE": str(folder / ".cache")},
        capture_output=True,
        encoding="utf-8",
        check=False,
        timeout=120,
    )


def write_classes(folder: Path, images: int, seed: int) -> Path:
    noise = random.Random(seed)
    for name, shade in CLASSES.items():
        (folder / name).mkdir(parents=True)
        for index in range(images):
            pixels = bytes(shade + noise.randrange(50) for _ in range(SIDE * SIDE))
            header = f"P5 {SIDE} {SIDE} 255\n".encode()
            (folder / name / f"picture-{index}.pgm").write_bytes(header + pixels)
    return folder


def table(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text)))


def metrics_of(run: Path) -> dict[str, Any]:
    return json.loads((run / "metrics.json").read_bytes())


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Holds `photos` to train on and `new` ones."""
    folder = tmp_path_factory.mktemp("cli")
    write_classes(folder / "photos", 30, seed=0)
    write_classes(folder / "new", 3, seed=1)
    return folder


@pytest.fixture(scope="module")
def training(home: Path) -> subprocess.CompletedProcess[str]:
    options = ["--epochs", "10", "--batch-size", "16", "--threads", "1"]
    return cosen(home, "train", "photos", "--out", "run", *options)


@pytest.fixture(scope="module")
def run(home: Path, training: subprocess.CompletedProcess[str]) -> Path:
    assert training.returncode == 0, training.stderr
    return home / "run"


@pytest.mark.parametrize("verb", ["inspect", "train", "compare", "evaluate", "predict"])
def test_help_lists_each_verb_and_shows_its_examples(home: Path, verb: str) -> None:
    assert verb in cosen(home, "--help").stdout
    result = cosen(home, verb, "--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert f"Examples:\n  cosen {verb} " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("train", 2, "DATA"),
        ("trian photos", 2, "trian"),
        ("train photos --epoch 1", 2, "--epoch"),
        ("train photos --epochs 0", 2, "--epochs"),
        ("train photos --time 10", 2, "10m"),
        ("train photos --min-recall 007", 2, "melanoma=0.95"),
        ("train photos --min-recall 007=95", 1, "0.95"),
        ("train photos --method cosin", 1, "cosen"),
        ("train photos --costs absent.csv", 1, "absent.csv"),
        ("train photos --weights absent", 1, "absent"),
        ("train absent", 1, "absent"),
        ("train photos/007", 1, "class folders"),
        ("evaluate photos new", 1, "model.safetensors"),
        ("predict photos/007/picture-0.pgm new", 1, "picture-0.pgm"),
    ],
)
def test_failure_has_a_status_and_a_message_on_standard_error(
    home: Path, arguments: str, status: int, words: str
) -> None:
    result = cosen(home, *arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


def test_train_prints_figures_on_standard_output_and_progress_on_standard_error(
    training: subprocess.CompletedProcess[str], run: Path
) -> None:
    balanced = metrics_of(run)["balanced_accuracy"]
    assert training.stdout.startswith(f"Balanced accuracy {100 * balanced:.1f}%")
    assert "Epoch" not in training.stdout
    assert "Epoch 10" in training.stderr
    assert not {"\r", "\x1b"} & set(training.stderr)


def test_odd_class_names_stay_text(training: subprocess.CompletedProcess[str], run: Path) -> None:
    assert {row["name"] for row in metrics_of(run)["classes"]} == set(CLASSES)
    assert all(name in training.stdout for name in CLASSES)
    report = (run / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;bold" in report
    assert "<b>bold" not in report


def test_predict_writes_csv_that_is_safe_in_a_spreadsheet(home: Path, run: Path) -> None:
    result = cosen(home, "predict", run, "new")
    header, *rows = table(result.stdout)
    assert (result.returncode, header, len(rows)) == (0, ["path", "label", "confidence"], 12)
    for path, label, confidence in rows:
        assert label == Path(path).parent.name.replace("=", "'=")
        assert 0 < float(confidence) <= 1


def test_predict_gives_exact_names_and_probabilities_as_json_lines(home: Path, run: Path) -> None:
    options = ["--format", "jsonl", "--probabilities", "--unsure", "0"]
    result = cosen(home, "predict", run / "model.safetensors", "new/=SUM(A1)", *options)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["label"], row["unsure"]) for row in rows] == [("=SUM(A1)", False)] * 3
    assert set(rows[0]["probabilities"]) == set(CLASSES)
    assert sum(rows[0]["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def test_predict_answers_for_the_rest_and_fails_when_files_are_unreadable(
    home: Path, run: Path, tmp_path: Path
) -> None:
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.jpg").write_text("no picture")
    result = cosen(home, "predict", run, tmp_path, "absent.png", "new/007")
    assert result.returncode == 1
    assert [row[1] for row in table(result.stdout)[1:]] == ["", "", "", "007", "007", "007"]
    assert all(name in result.stderr for name in ["empty.png", "text.jpg", "absent.png"])


def test_predict_refuses_a_folder_without_images_before_any_header(
    home: Path, run: Path, tmp_path: Path
) -> None:
    result = cosen(home, "predict", run, tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "There are no images in" in result.stderr


def test_evaluate_takes_several_floors_and_keeps_out_pictures(
    home: Path, run: Path, tmp_path: Path
) -> None:
    swapped = write_classes(tmp_path / "swapped", 3, seed=2)
    (swapped / "007" / "picture-0.pgm").rename(swapped / "<b>bold" / "secret.pgm")
    floors = ["--min-recall", "007=0.5", "--min-recall", "=SUM(A1)=0.6"]
    for out, flags in [("shown", []), ("private", ["--no-pictures"])]:
        result = cosen(home, "evaluate", *floors, run, swapped, "--out", tmp_path / out, *flags)
        assert result.returncode == 0, result.stderr
        assert (b"secret" in (tmp_path / out / "report.html").read_bytes()) == (not flags)
    asked = {floor["class"]: floor["asked"] for floor in metrics_of(tmp_path / "shown")["floors"]}
    assert asked == {"007": 0.5, "=SUM(A1)": 0.6}


def test_inspect_writes_json(home: Path) -> None:
    found = json.loads(cosen(home, "inspect", "photos", "--format", "json").stdout)
    assert {row["name"]: row["train"] for row in found["classes"]} == dict.fromkeys(CLASSES, 30)


def test_compare_runs_the_listed_methods(home: Path, tmp_path: Path) -> None:
    options = ["--methods", "ce,focal", "photos", "--seeds", "1", "--out", str(tmp_path)]
    result = cosen(home, "compare", *options, *QUICK)
    assert "focal" in result.stdout
    assert [method["name"] for method in metrics_of(tmp_path)["methods"]] == ["ce", "focal"]


def test_runs_are_numbered_and_never_taken_for_a_class(tmp_path: Path) -> None:
    photos = write_classes(tmp_path / "photos", 6, seed=0)
    for name in ["photos", "photos-2"]:
        assert cosen(photos, "train", ".", *QUICK).returncode == 0
        assert {row["name"] for row in metrics_of(photos / "runs" / name)["classes"]} == set(
            CLASSES
        )


def test_time_ends_a_run_that_has_epochs_left(home: Path, tmp_path: Path) -> None:
    options = ["--time", "3s", "--epochs", "100000", "--threads", "1"]
    result = cosen(home, "train", "photos", "--out", tmp_path, *options)
    assert result.returncode == 0, result.stderr
    assert 0 < len(metrics_of(tmp_path)["epochs"]) < 100000
