"""cosen as a scikit-learn classifier."""

import inspect
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from cosen._inputs import holds_images, name_of
from cosen._keywords import TRAIN
from cosen._types import Inputs, Labels
from cosen._verbs import train
from cosen.options import TrainOptions


@TRAIN.document
class CoSenClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies images, or the feature vectors in the rows of a table.

    Its parameters are the options of `cosen.train`. It writes no folder unless `out` names one.

    Attributes:
        classes_: The labels that `fit` saw, in the order of `predict_proba`'s columns.
        model_: The `cosen.Model`, whose `results` hold the report.
    """

    def __init__(self, *, verbose: bool = False, **options: Unpack[TrainOptions]) -> None:
        TRAIN.check(options)
        self.verbose = verbose
        for name in TRAIN.names():
            setattr(self, name, options.get(name))

    def fit(self, X: Inputs, y: ArrayLike, groups: Labels | None = None) -> Self:
        """Trains on `X`. The members of one of `groups` stay together in cosen's own splits."""
        X = self._checked(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        options = {name: getattr(self, name) for name in TRAIN.names()}
        save = options["out"] is not None
        self.model_ = train(X, labels, groups=groups, save=save, verbose=self.verbose, **options)
        self.classes_ = np.unique(labels)
        return self

    def predict(self, X: Inputs) -> NDArray[Any]:
        """Labels by the model's decision rule, which need not be the likeliest ones."""
        check_is_fitted(self)
        names = self.model_.predict(self._checked(X), threads=self.threads or 0)
        return np.asarray(self.classes_[self._columns(names)])

    def predict_proba(self, X: Inputs) -> NDArray[np.float64]:
        check_is_fitted(self)
        known = self.model_.predict_proba(self._checked(X), threads=self.threads or 0)
        # The model lacks a class none of whose files could be read.
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._columns(self.model_.classes)] = known
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def _columns(self, names: Labels) -> list[int]:
        column_of: dict[object, int] = {name_of(label): i for i, label in enumerate(self.classes_)}
        return [column_of[name] for name in names]

    def _checked(self, X: Inputs, *, reset: bool = False) -> Inputs:
        """Holds a table, but not images, to scikit-learn's rules for shape and column names."""
        checked: Inputs = X if holds_images(X) else validate_data(self, X, reset=reset)
        return checked


# scikit-learn reads an estimator's parameters from this signature.
CoSenClassifier.__init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
        *(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in {"verbose": False, **dict.fromkeys(TRAIN.names())}.items()
        ),
    ]
)
