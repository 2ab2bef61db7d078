"""A head on feature vectors, with no network below it."""

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cosen


def test_a_model_of_vectors_is_measured_stored_and_exported(vectors):
    features, labels = vectors
    model = cosen.train(features[::2], labels[::2], out="run")
    assert model.classes == ("2", "10", "33")
    assert model.results["source"] == "cross_validation"
    assert model.results["balanced_accuracy"] > 0.9

    new = features[1::2]
    model = cosen.load("run")
    assert model.evaluate(new, labels[1::2])["balanced_accuracy"] > 0.9
    assert_array_equal(model.predict(new.tolist()), model.predict(new))
    model.export("model.onnx")
    session = onnxruntime.InferenceSession("model.onnx")
    [found] = session.run(["probabilities"], {"features": new.astype(np.float32)})
    assert_allclose(found, model.predict_proba(new), atol=1e-4)


def test_shuffled_labels_measure_as_chance_even_with_copies():
    random = np.random.default_rng(0)
    features = np.tile(random.normal(size=(60, 200)), (3, 1))
    with pytest.warns(cosen.DataWarning, match="duplicate"):
        model = cosen.train(features, np.tile(np.arange(60) % 2, 3), epochs=10)
    assert model.results["balanced_accuracy"] < 0.7


def test_vectors_and_images_are_not_mixed_up(vectors, model, photos, samples):
    features, labels = vectors
    head = cosen.train(features, labels, epochs=1, out="head")
    with_gap = features.copy()
    with_gap[7, 2] = np.nan
    for job, message in [
        (lambda: head.predict(features[:, :4]), r"\(180, 4\).*\(count, 5\)"),
        (lambda: head.predict(photos), "cannot stand for feature vectors"),
        (lambda: head.predict(with_gap), "inputs#7: holds NaN"),
        (lambda: head.evaluate(*samples), "holds images, and the model takes vectors of 5"),
        (lambda: model.evaluate(features, labels), "the model takes images"),
        (lambda: cosen.train(with_gap, labels), "samples#7: holds NaN"),
        (lambda: cosen.train(features, labels, test=photos), "cannot stand for feature vectors"),
        (lambda: cosen.train(features, labels, model="resnet18"), "--model is for images"),
        (lambda: cosen.train(photos, weights="head"), "has no weights for images"),
    ]:
        with pytest.raises(cosen.Error, match=message):
            job()
