"""The verbs do what the command line's do, under the same option names."""

import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

import cosen
from cosen import options

QUICK = {"epochs": 4, "batch_size": 8, "threads": 1}


def test_training_writes_the_command_lines_model(photos, run, model_bytes):
    model = cosen.train(photos, **QUICK)
    assert model_bytes(model) == (run / "model.safetensors").read_bytes()
    assert dict(model.results) == json.loads(Path("runs/photos/metrics.json").read_text())
    assert model.results["command"] == f"cosen.train('{photos}', epochs=4, batch_size=8, threads=1)"


def test_arrays_and_lists_of_files_train_the_same_model_as_their_folder(
    photos, samples, run, model_bytes
):
    images, labels = samples
    for inputs in (images, sorted(photos.glob("*/*"))):
        model = cosen.train(inputs, labels, save=False, **QUICK)
        assert model_bytes(model) == (run / "model.safetensors").read_bytes()
    assert not Path("runs").exists()


def test_values_in_pythons_forms_mean_what_their_text_does(command, photos, model_bytes):
    flags = "--min-recall nevus=0.5 --min-recall melanoma=0.25 --shares nevus=0.8,melanoma=0.1"
    flags += " --crop 1,0,10,8 --augment mirror,flip --optimizer adamw --no-pictures"
    command("train", photos, *f"--out run --epochs 1 --threads 1 {flags}".split())
    model = cosen.train(
        photos,
        min_recall={"nevus": 0.5, "melanoma": 0.25},
        shares={"nevus": 0.8, "melanoma": 0.1},
        crop=(1, 0, 10, 8),
        augment=["mirror", "flip"],
        optimizer="adamw",
        no_pictures=True,
        overwrite=False,
        objective=None,
        epochs=1,
        threads=1,
    )
    assert model_bytes(model) == Path("run/model.safetensors").read_bytes()
    assert "data:image" not in model.results.html


def test_a_time_may_be_seconds(photos):
    model = cosen.train(photos, time=600, epochs=1)
    assert "time allowed" in model.results["plan"]


@pytest.mark.parametrize("verb", ["train", "compare"])
def test_every_flag_is_a_typed_and_documented_keyword(command, verb):
    help_text = command(verb, "--help").split("Examples:")[0]
    flags = re.findall(r"^  --([a-z-]+)", help_text, re.MULTILINE)
    assert "min-recall" in flags
    for keyword in (flag.replace("-", "_") for flag in flags):
        assert keyword in getattr(options, f"{verb.title()}Options").__annotations__
        assert f"    {keyword}: " in getattr(cosen, verb).__doc__


def test_held_out_samples_and_groups_may_lie_in_memory(photos, samples, new_samples):
    model = cosen.train(photos, test=new_samples, epochs=1)
    assert (model.results["source"], model.results["images"]) == ("test_set", 64)

    images, labels = new_samples
    found = cosen.inspect(*samples, groups=range(64), val=(images[:3], labels[:3], [0, 1, 99]))
    assert [leak["name"] for leak in found["leaks"]] == ["samples#0", "samples#1"]


def test_inspect_and_compare_give_the_command_lines_figures(command, photos):
    assert dict(cosen.inspect(photos)) == json.loads(command("inspect", photos, "--format", "json"))
    flags = "--methods ce,focal --seeds 2 --epochs 1 --threads 1 --out theirs"
    command("compare", photos, *flags.split())
    theirs = json.loads(Path("theirs/metrics.json").read_text())
    ours = cosen.compare(photos, methods=["ce", "focal"], seeds=2, epochs=1, threads=1)
    assert [m["measures"] for m in ours["methods"]] == [m["measures"] for m in theirs["methods"]]


def test_results_print_as_text_and_display_as_the_report(photos):
    model = cosen.train(photos, epochs=1, out="run")
    assert "balanced accuracy" in repr(model.results).lower()
    framed = re.search(r'<iframe [^>]*srcdoc="([^"]*)"', model._repr_html_())
    assert unescape(framed[1]) == Path("run/report.html").read_text()
    assert cosen.inspect(photos)._repr_html_() is None


def test_a_loaded_model_says_where_its_results_are(model):
    with pytest.raises(AttributeError, match=r"metrics\.json"):
        _ = model.results
    assert model._repr_html_() is None


def test_notes_go_to_pythons_stderr_and_doubts_are_warnings(samples, capsys):
    images, labels = (part[:40] for part in samples)
    with pytest.warns(cosen.DataWarning, match="Too small to measure") as caught:
        cosen.train(images, labels, epochs=1)
    assert caught[0].filename == __file__
    assert "Plan: compact" in capsys.readouterr().err
    cosen.train(*samples, epochs=1, verbose=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("keywords", "kind", "message"),
    [
        ({"epocs": 2}, TypeError, "Did you mean epochs"),
        ({"epochs": True}, TypeError, "epochs takes N"),
        ({"overwrite": "no"}, TypeError, "True or False"),
        ({"costs": [[0, 1], [1, 0]]}, TypeError, "takes a path"),
        ({"out": "run", "save": False}, TypeError, "Give one"),
        ({"resume": True, "save": False}, TypeError, "resume needs the run's folder"),
        ({"test": [1, 2]}, TypeError, "test takes a path"),
        ({"epochs": 2.5}, cosen.Error, "--epochs"),
        ({"time": "soon"}, cosen.Error, "not a time"),
        ({"objective": "--seed"}, cosen.Error, 'no objective is named "--seed"'),
        ({"min_recall": {"melanomma": 0.9}}, cosen.Error, 'Did you mean "melanoma"'),
        ({"labels": ["a", "b"]}, cosen.Error, "64 images came with 2 labels"),
        ({"labels": ["a"] * 63 + [float("nan")]}, cosen.Error, "label 63 is empty"),
        ({"labels": dict.fromkeys(range(64), "a")}, cosen.Error, "labels must be a list"),
    ],
)
def test_bad_options_raise_and_leave_nothing(photos, keywords, kind, message):
    with pytest.raises(kind, match=message):
        cosen.train(photos, **keywords)
    assert not list(Path().glob("runs/*"))


def test_an_error_may_quote_a_name_that_is_not_text():
    with pytest.raises(ValueError, match="No such file"):
        cosen.train("missing-\udcff")


def test_a_test_set_of_unknown_classes_is_refused_for_that(photos, model, new_samples):
    images, labels = new_samples
    renamed = (images, [label.upper() for label in labels])
    for job in (cosen.train, cosen.compare):
        with pytest.raises(cosen.Error, match=r'"MELANOMA".* none of the trained'):
            job(photos, test=renamed)
    with pytest.raises(cosen.Error, match="none of the trained"):
        model.evaluate(*renamed)


def test_the_package_holds_the_command(command, run, new_photos):
    def ours(*arguments):
        program = [sys.executable, "-m", "cosen", *arguments]
        done = subprocess.run(program, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    assert ours("predict", run, new_photos) == (0, command("predict", run, new_photos))
    assert ours("predict", run, ".") == (1, "")
    assert ours("--nonsense") == (2, "")
