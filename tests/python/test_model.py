"""A model answers alike whether an image is a file, an array or a PIL image."""

import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from safetensors.numpy import load_file

import cosen


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_answers_are_the_command_lines(command, run, new_photos, new_samples):
    printed = command(
        "predict", run, new_photos, "--format=jsonl", "--probabilities", "--unsure=.3"
    )
    rows = [json.loads(line) for line in printed.splitlines()]
    model = cosen.load(run, unsure=0.3)
    assert_array_equal(model.predict(new_photos), [row["label"] for row in rows])
    assert_array_equal(model.predict(new_photos), new_samples[1])
    expected = [[row["probabilities"][name] for name in model.classes] for row in rows]
    assert_allclose(model.predict_proba(new_photos), expected, rtol=1e-5)
    answers = [(one.path, one.label, one.unsure) for one in model.classify(new_photos)]
    assert answers == [(row["path"], row["label"], row["unsure"]) for row in rows]


@pytest.mark.parametrize(
    "form",
    [
        lambda images: images,
        list,
        np.asfortranarray,
        lambda images: images.transpose(0, 3, 1, 2),
        lambda images: list(images.transpose(0, 3, 1, 2)),
        lambda images: images.astype(np.int64),
        lambda images: images.astype(">f8") / 255,
        lambda images: (Image.fromarray(image) for image in images),
        lambda images: [Image.fromarray(images[0]), images[1], images[2:]],
    ],
)
def test_arrays_give_what_their_files_give(model, new_photos, new_samples, form):
    assert_array_equal(model.embed(form(new_samples[0])), model.embed(new_photos))


@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3), (20, 30, 4), (20, 30, 2)])
def test_an_array_may_be_one_image(model, shape):
    Image.fromarray(noise(*shape)).save("one.png")
    assert_array_equal(model.embed(noise(*shape)), model.embed("one.png"))


def pictures():
    colour = Image.fromarray(noise(20, 30, 3))
    turned = Image.Exif()
    turned[0x0112] = 6
    yield colour, "turned.png", {"exif": turned}
    yield colour.quantize(16), "palette.png", {}
    yield colour.quantize(16), "clear-palette.png", {"transparency": 3}
    yield colour.convert("L"), "clear-grey.png", {"transparency": 128}
    yield colour.convert("1"), "bits.png", {}
    yield Image.fromarray(noise(20, 30).astype(np.uint16) * 200), "deep.png", {}
    yield Image.fromarray(noise(20, 30) / np.float32(255)), "float.tif", {}


@pytest.mark.parametrize(("picture", "name", "settings"), list(pictures()))
def test_decoded_pil_images_give_what_their_files_give(model, picture, name, settings):
    picture.save(name, **settings)
    decoded = Image.open(io.BytesIO(Path(name).read_bytes()))
    assert_array_equal(model.embed(decoded), model.embed(name))


def test_an_opened_jpeg_counts_as_its_file_until_it_is_changed(model):
    Image.fromarray(noise(200, 300, 3)).save("large.jpg")
    with Image.open("large.jpg") as picture:
        assert_array_equal(model.embed(picture), model.embed("large.jpg"))
        picture.paste("red", (0, 0, 300, 200))
        assert_array_equal(model.embed(picture), model.embed(Image.new("RGB", (300, 200), "red")))


def test_embeddings_are_what_the_last_layer_is_fed(photos, new_photos):
    model = cosen.train(photos, method="ce", epochs=1, out="run")
    weights = load_file("run/model.safetensors")
    last = next(
        name
        for name in weights
        if name.endswith(".bias") and len(weights[name]) == 3 and "cosen" not in name
    )
    scores = np.exp(model.embed(new_photos) @ weights[last[:-4] + "weight"].T + weights[last])
    assert_allclose(
        model.predict_proba(new_photos), scores / scores.sum(1, keepdims=True), atol=1e-5
    )


def test_only_classify_goes_on_past_an_unreadable_file(model, samples):
    Path("broken.png").write_text("no picture")
    inputs = ["broken.png", samples[0][0]]
    for method in (model.predict, model.predict_proba, model.embed):
        with pytest.raises(cosen.Error, match=r"broken\.png"):
            method(inputs)
    with pytest.warns(cosen.DataWarning, match=r"broken\.png"):
        broken, good = model.classify(inputs)
    assert broken.label is None and "broken.png" in broken.problem
    assert (good.path, good.label, good.problem) == ("inputs#1", "keratosis", None)


def test_what_is_no_image_is_refused(model):
    for inputs in (None, 3, b"bytes", [1, 2]):
        with pytest.raises(TypeError, match="Give paths, arrays or PIL images"):
            model.predict(inputs)
    for inputs in (noise(5), noise(2, 9, 9, 9), noise(8, 8) * 1j, noise(2, 0, 8), [noise(9)]):
        with pytest.raises(cosen.Error, match="images"):
            model.predict(inputs)
    assert model.predict_proba([]).shape == (0, 3)


def test_evaluating_arrays_gives_the_command_lines_table(
    command, run, model, new_photos, new_samples
):
    table = command("evaluate", run, new_photos)
    assert model.evaluate(new_photos).text == table
    assert model.evaluate(*new_samples, save=False).text == table


def test_export_and_save_replace_no_file_unasked(model, new_samples):
    for write in (model.save, model.export):
        Path("file").write_text("precious")
        with pytest.raises(cosen.Error, match="exists"):
            write("file")
        assert Path("file").read_text() == "precious"
        write("file", overwrite=True)
    [found] = onnxruntime.InferenceSession("file").run(
        ["probabilities"], {"images": new_samples[0]}
    )
    assert_allclose(found, model.predict_proba(new_samples[0]), atol=1e-4)


def test_another_goal_leaves_the_model_as_it_was(model, new_photos):
    Path("costs.csv").write_text(
        ",keratosis,melanoma,nevus\nkeratosis,0,0,1\nmelanoma,1,0,1\nnevus,1,0,0"
    )
    assert set(model.with_goal(costs="costs.csv").predict(new_photos)) == {"melanoma"}
    assert set(model.predict(new_photos)) == set(model.classes)


def test_a_pickled_model_answers_alike(model, new_photos):
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict_proba(new_photos), model.predict_proba(new_photos))


def test_threads_may_share_a_model(model, new_samples):
    images = new_samples[0]
    expected = model.embed(images)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda i: model.embed(images[i : i + 5], threads=1 + i % 2), range(60))
    for i, features in enumerate(found):
        assert_allclose(features, expected[i : i + 5], atol=1e-5)
