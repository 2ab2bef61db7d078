from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from cosen import _core
from cosen._inputs import plain_data, plain_inputs
from cosen._keywords import EVALUATE, GOAL, describe_call
from cosen._report import Report
from cosen._types import Inputs, Labels, Path
from cosen.options import EvaluateOptions, GoalOptions


@dataclass(frozen=True, slots=True)
class Prediction:
    """The answer for one image. A file that cannot be read has a `problem`, and no answer."""

    path: str
    label: str | None = None
    confidence: float | None = None
    unsure: bool | None = None
    probabilities: list[float] | None = None
    problem: str | None = None


class Model:
    """A trained classifier, from `train` or `load`. It never changes, and threads may share it.

    Its `inputs` are a file, a folder, an array, a PIL image, or a list of any of them.

    Attributes:
        classes: The class names, in the order of `predict_proba`'s columns.
    """

    def __init__(self, model: _core.Model, results: Report | None = None) -> None:
        self._model = model
        self.classes = tuple(model.classes)
        self._results = results

    @property
    def results(self) -> Report:
        """What training measured. Only a model that `train` gave has them."""
        if self._results is None:
            raise AttributeError(
                "Only the model that train gave has results. Read its run's metrics.json, or call"
                " evaluate."
            )
        return self._results

    def predict(
        self, inputs: Inputs, *, threads: int = 0, verbose: bool = False
    ) -> NDArray[np.str_]:
        """The class of each image, by the model's decision rule: not always the likeliest."""
        labels, _ = self._model.predict(plain_inputs(inputs), threads, verbose)
        return np.array(labels, dtype=np.str_)

    def predict_proba(
        self, inputs: Inputs, *, threads: int = 0, verbose: bool = False
    ) -> NDArray[np.float32]:
        """A row for each image, with the probability of each of `classes`."""
        _, probabilities = self._model.predict(plain_inputs(inputs), threads, verbose)
        return probabilities

    def classify(
        self, inputs: Inputs, *, threads: int = 0, verbose: bool = False
    ) -> list[Prediction]:
        """The rows of `cosen predict`. Unlike `predict`, it goes on past an unreadable file."""
        return [
            Prediction(path, problem=problem) if problem else Prediction(path, *answer)
            for path, answer, problem in self._model.classify(
                plain_inputs(inputs), threads, verbose
            )
        ]

    def embed(
        self, inputs: Inputs, *, threads: int = 0, verbose: bool = False
    ) -> NDArray[np.float32]:
        """A row for each image: the features that the network's last layer is fed."""
        return self._model.embed(plain_inputs(inputs), threads, verbose)

    @EVALUATE.document
    def evaluate(
        self,
        data: Inputs,
        labels: Labels | None = None,
        *,
        groups: Labels | None = None,
        save: bool = True,
        verbose: bool = True,
        **options: Unpack[EvaluateOptions],
    ) -> Report:
        """Measures the model on labelled data, given as to `train`, and writes a report."""
        settings = EVALUATE.settings(options)
        call = describe_call("model.evaluate", data, options)
        given = plain_data(data, labels, groups, {})
        return Report(*self._model.evaluate(given, settings, call, save, verbose))

    @GOAL.document
    def with_goal(self, **goal: Unpack[GoalOptions]) -> "Model":
        """The same network with its answers tuned to another goal. What is not given is kept."""
        return Model(self._model.with_goal(GOAL.settings(goal)))

    def export(self, out: Path, *, overwrite: bool = False) -> None:
        """Writes an ONNX file that gives the same answers as `predict`."""
        self._model.export_onnx(out, overwrite)

    def save(self, out: Path, *, overwrite: bool = False) -> None:
        """Writes the model's file, for `load` and the command line."""
        self._model.save(out, overwrite)

    def __getstate__(self) -> tuple[bytes, Report | None]:
        return self._model.to_bytes(), self._results

    def __setstate__(self, state: tuple[bytes, Report | None]) -> None:
        Model.__init__(self, _core.Model.from_bytes(state[0]), state[1])

    def __repr__(self) -> str:
        return f"<cosen.Model of {len(self.classes)} classes>"

    def _repr_html_(self) -> str | None:
        return self._results._repr_html_() if self._results else None
