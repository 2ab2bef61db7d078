import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from cosen.sklearn import CoSenClassifier

pytestmark = pytest.mark.filterwarnings("ignore::cosen.DataWarning")


@parametrize_with_checks([CoSenClassifier(threads=1)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("length", "classes"), [(3, 3), (50, 7), (130, 21)])
def test_a_rows_probabilities_do_not_depend_on_the_other_rows(length, classes):
    features = np.random.default_rng(0).uniform(size=(300, length))
    classifier = CoSenClassifier(epochs=3).fit(features, (features[:, 0] * classes).astype(int))
    together = classifier.predict_proba(features)
    assert_array_equal(classifier.predict_proba(features[::-1]), together[::-1])
    assert_array_equal([classifier.predict_proba([row])[0] for row in features], together)


def test_it_is_cross_validated_in_a_pipeline_and_writes_nothing(vectors):
    pipeline = make_pipeline(StandardScaler(), CoSenClassifier(min_recall={33: 0.5}, threads=1))
    assert cross_val_score(pipeline, *vectors, cv=3, scoring="balanced_accuracy").min() > 0.9
    assert not list(Path().iterdir())


def test_a_grid_search_reaches_the_options(vectors):
    search = GridSearchCV(CoSenClassifier(threads=1), {"method": ["ce", "focal"]}, cv=2).fit(
        *vectors
    )
    trained = search.best_estimator_.model_.results
    assert trained["method"] == search.best_params_["method"]


def test_columns_follow_classes_where_cosen_sorts_them_otherwise(vectors):
    features, labels = vectors
    classifier = CoSenClassifier().fit(features, labels.astype(str))
    assert list(classifier.classes_) == ["10", "2", "33"]
    likeliest = classifier.classes_[classifier.predict_proba(features).argmax(axis=1)]
    assert np.mean(likeliest == labels.astype(str)) > 0.9


@pytest.mark.parametrize("form", ["array", "files", "column of files", "pictures"])
def test_images_are_cross_validated_and_pickled(form, photos, samples):
    images, labels = samples
    files = sorted(map(str, photos.glob("*/*")))
    inputs = {
        "array": images,
        "files": files,
        "column of files": np.array(files)[:, None],
        "pictures": [Image.fromarray(image) for image in images],
    }[form]
    classifier = CoSenClassifier(epochs=4, batch_size=8, threads=1)
    assert cross_val_score(classifier, inputs, labels, cv=2).min() > 0.9
    copy = pickle.loads(pickle.dumps(classifier.fit(inputs, labels)))
    assert_array_equal(copy.predict_proba(images), classifier.predict_proba(inputs))


def test_parameters_are_cloned_and_checked():
    classifier = clone(CoSenClassifier(min_recall={"a": 0.9}))
    assert repr(classifier) == "CoSenClassifier(min_recall={'a': 0.9})"
    with pytest.raises(TypeError, match="Did you mean epochs"):
        CoSenClassifier(epocs=1)
