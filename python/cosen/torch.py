"""Learned costs for any PyTorch model. The learning is done in C++, and the step in PyTorch."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
import torch.distributed as dist
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from cosen._core import CostLearner
from cosen._errors import DataWarning, Error
from cosen._inputs import is_path, name_of
from cosen._keywords import GOAL

__all__ = ["CoSenLoss"]

Batches = Tensor | Sequence[Tensor]


class CoSenLoss(torch.nn.Module):
    """Cross-entropy under costs that are learned for a goal, and the decision rule for that goal.

    Use it as `CrossEntropyLoss`, call `update` after each epoch, and answer with `predict`.

    Args:
        counts: The number of training images of class 0, of class 1, and so on.
        classes: Their names, for the options below and for messages.
        objective: "balanced" (the default), "worst-class", "g-mean", "f1" or "accuracy".
        costs: What each answer costs: a cost file, or a matrix with a row for each true class.
        min_recall: The least recall that a class must have, by its name or number.
        confidence: How sure it must be that each floor holds on new images. By default 0.9.
        shares: The class shares in use: "equal", "training", or shares by name or number.
        unsure: The share of images that `unsure` marks. By default 0.1.
        drawn: How often the loader draws each class, in any unit, if it resamples them.
        epochs: About how long training will last. By default 20.
        step: How far an update moves the costs towards their target. By default 0.5.
        margin: The weight of an extra margin between classes that mix. By default 0.
        reduction, ignore_index, label_smoothing: As in `CrossEntropyLoss`.
    """

    log_costs: Tensor
    """Row p is added to the outputs of an image of class p."""

    def __init__(
        self,
        counts: ArrayLike,
        *,
        classes: Iterable[object] = (),
        objective: str | None = None,
        costs: str | os.PathLike[str] | ArrayLike | None = None,
        min_recall: Mapping[Any, float] | None = None,
        confidence: float | None = None,
        shares: str | Mapping[Any, float] | None = None,
        unsure: float | None = None,
        drawn: ArrayLike | None = None,
        epochs: int | None = None,
        step: float | None = None,
        margin: float | None = None,
        reduction: Literal["mean", "sum", "none"] = "mean",
        ignore_index: int = -100,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__()
        self.reduction = reduction
        self.ignore_index = ignore_index
        self.label_smoothing = label_smoothing

        names = [name_of(name) for name in classes]
        goal = {
            "objective": objective,
            "min_recall": _by_name(min_recall, names),
            "confidence": confidence,
            "shares": _by_name(shares, names),
            "unsure": unsure,
        }
        options: dict[str, Any] = {
            "counts": _whole(_per_class(counts, "counts")),
            "classes": names,
            "goal": GOAL.settings(goal),
            "drawn": None if drawn is None else _per_class(drawn, "drawn"),
            "epochs": epochs,
            "step": step,
            "margin": margin,
        }
        self._options = {name: value for name, value in options.items() if value is not None}
        if is_path(costs):
            # Only its table is kept, so that a copy does not depend on the file.
            with_file = self._options.copy()
            with_file["goal"] = GOAL.settings(goal | {"costs": costs})
            self._options["cost_table"] = CostLearner(**with_file).cost_table()
        elif costs is not None:
            self._options["cost_table"] = _numbers(costs).ravel().tolist()
        self._learner = CostLearner(**self._options)
        self._has_floors = bool(min_recall)
        self.classes = self._learner.classes
        self.register_buffer("log_costs", torch.empty([len(self.classes)] * 2), persistent=False)
        self._take_costs()

    def forward(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """The loss of `outputs` [images, classes], against class numbers or class probabilities."""
        self._check_shape(outputs)
        if self.log_costs.device != outputs.device:
            with torch.inference_mode(False):  # or `update` could not write to the copy
                self.log_costs = self.log_costs.to(outputs.device)
        true_classes = labels.argmax(1) if labels.is_floating_point() else labels.long()
        # Labels that are no class are for `cross_entropy` to ignore or refuse.
        rows = true_classes.clamp(0, len(self.classes) - 1)
        return torch.nn.functional.cross_entropy(
            outputs + self.log_costs.index_select(0, rows).float(),
            labels,
            reduction=self.reduction,
            ignore_index=self.ignore_index,
            label_smoothing=self.label_smoothing,
        )

    def update(
        self,
        outputs: Batches,
        labels: Batches,
        features: Batches = (),
        *,
        group: "dist.ProcessGroup | None" = None,
    ) -> float:
        """Fit the decision rule to validation images, and move the costs for the next epoch.

        Each argument is one tensor or a list of batches. `features`, the last layer's input, are
        needed only with a `margin`. Images labelled `ignore_index` are left out. In a distributed
        run, every rank of `group` must call this, with the images that it has, if any.

        Returns how well the model meets the goal, for choosing among epochs: higher is better.
        """
        shards = [_Shard(_on_host(outputs), _on_host(labels), _on_host(features))]
        distributed = dist.is_available() and dist.is_initialized()
        if distributed:
            shards = _gather(shards[0], group)
        # Checks come after the exchange, so that all ranks fail together and none is left waiting.
        score, doubts = self._learner.update(*self._join(shards))
        if distributed:
            # Different processors may round differently, so the first rank's result counts.
            state = [self._learner.state()]
            dist.broadcast_object_list(state, group=group, group_src=0)
            self._learner.restore(state[0])
        self._take_costs()
        for doubt in doubts:
            warnings.warn(doubt, DataWarning, stacklevel=2)
        return score

    def predict(self, outputs: Tensor) -> Tensor:
        """The class that best serves the goal, for each row of `outputs`."""
        if self._has_floors and self._learner.updates == 0:
            warnings.warn("Recall floors hold only after update().", DataWarning, stacklevel=2)
        labels, _ = self._learner.decide(self._rows(outputs))
        return torch.from_numpy(labels).to(outputs.device)

    def predict_proba(self, outputs: Tensor) -> Tensor:
        """Calibrated probabilities, for the goal's class shares."""
        probabilities = self._learner.probabilities(self._rows(outputs))
        return torch.from_numpy(probabilities).view(outputs.shape).to(outputs.device)

    def unsure(self, outputs: Tensor) -> Tensor:
        """Whether each decision was close enough for a person to look at the image."""
        _, unsure = self._learner.decide(self._rows(outputs))
        return torch.tensor(unsure, dtype=torch.bool, device=outputs.device)

    def get_extra_state(self) -> Tensor:
        """The learner's state as bytes: checkpoint writers want tensors, and may cast floats."""
        return torch.from_numpy(np.concatenate(list(self._learner.state().values())).view(np.uint8))

    def set_extra_state(self, state: Tensor) -> None:
        parts = self._learner.state()
        ends = np.cumsum([part.nbytes for part in parts.values()])
        if state.dtype != torch.uint8 or state.shape != (ends[-1],):
            raise Error("The saved CoSenLoss has other classes or floors. Make this one alike.")
        saved = np.split(state.numpy(force=True), ends[:-1])
        self._learner.restore(
            {name: part.copy().view(np.float64) for name, part in zip(parts, saved, strict=True)}
        )
        self._take_costs()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_learner": self._learner.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        learner = CostLearner(**state["_options"])
        learner.restore(state["_learner"])
        self.__dict__.update(state, _learner=learner)

    def _take_costs(self) -> None:
        # In place, so that a compiled or captured step sees the new costs.
        self.log_costs.copy_(torch.from_numpy(self._learner.log_costs()).view_as(self.log_costs))

    def _check_shape(self, outputs: Tensor | NDArray[Any]) -> None:
        if outputs.shape[1:] != (len(self.classes),):
            raise Error(
                f"outputs: their shape is {list(outputs.shape)}. Give one row for each image and"
                f" {len(self.classes)} columns, one for each class."
            )

    def _rows(self, outputs: Tensor) -> NDArray[np.float32]:
        self._check_shape(outputs)
        return outputs.float().contiguous().numpy(force=True)

    def _join(
        self, shards: list["_Shard"]
    ) -> tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.float32]]:
        for shard in shards:
            for batch in shard.outputs:
                self._check_shape(batch)
            if any(batch.dtype.kind == "f" for batch in shard.labels):
                raise Error("labels: give each validation image's class as an integer.")
        outputs = _flat([shard.outputs for shard in shards], np.float32)
        labels = _flat([shard.labels for shard in shards], np.int64)
        features = _flat([shard.features for shard in shards], np.float32)
        kept = labels != self.ignore_index
        if kept.all():
            return outputs, labels, features
        if outputs.size != kept.size * len(self.classes):
            raise Error(f"outputs: give one row for each of the {kept.size} labels.")
        if features.size % kept.size:
            raise Error(f"features: give one row for each of the {kept.size} labels.")
        return _kept_rows(outputs, kept), labels[kept], _kept_rows(features, kept)


class _Shard(NamedTuple):
    """One rank's batches."""

    outputs: list[NDArray[Any]]
    labels: list[NDArray[Any]]
    features: list[NDArray[Any]]

    def repeats(self, other: "_Shard") -> bool:
        mine, theirs = self.outputs + self.labels, other.outputs + other.labels
        return len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs))


def _gather(own: _Shard, group: "dist.ProcessGroup | None") -> list[_Shard]:
    """Every rank's shard. Copies count once, or a floor would rest on more images than exist."""
    shards = [own] * dist.get_world_size(group)
    dist.all_gather_object(shards, own, group)
    return [shard for i, shard in enumerate(shards) if not any(map(shard.repeats, shards[:i]))]


def _on_host(batches: Batches) -> list[NDArray[Any]]:
    tensors = [batches] if isinstance(batches, Tensor) else map(torch.as_tensor, batches)
    return [
        (batch.float() if batch.is_floating_point() else batch).numpy(force=True)
        for batch in tensors
        if batch.numel() > 0
    ]


def _flat(shards: list[list[NDArray[Any]]], dtype: type[Any]) -> NDArray[Any]:
    batches = [batch.ravel() for shard in shards for batch in shard]
    return np.concatenate([np.empty(0, dtype), *batches], dtype=dtype)


def _kept_rows(flat: NDArray[np.float32], kept: NDArray[np.bool_]) -> NDArray[np.float32]:
    return flat.reshape(len(kept), -1)[kept].ravel()


def _numbers(values: object) -> NDArray[np.float64]:
    return np.asarray(values.tolist() if isinstance(values, Tensor) else values, np.float64)


def _per_class(values: ArrayLike, name: str) -> list[float]:
    if isinstance(values, Mapping) or _numbers(values).ndim != 1:
        raise Error(f"{name}: give a list with one number for each class, from class 0 on.")
    return [float(value) for value in _numbers(values)]


def _whole(counts: list[float]) -> list[int]:
    if not all(count.is_integer() and abs(count) < 2**31 for count in counts):
        raise Error("counts: give whole numbers of images, such as torch.bincount(labels).")
    return [int(count) for count in counts]


def _by_name(values: object, names: list[str]) -> object:
    """Replaces the class numbers among a mapping's keys."""
    if not isinstance(values, Mapping):
        return values
    return {_class_named(key, names): float(value) for key, value in values.items()}


def _class_named(key: object, names: list[str]) -> str:
    text = name_of(key)
    if isinstance(key, str) or not text.isdecimal() or int(text) >= len(names):
        return text
    name = names[int(text)]
    if text != name and text in names:
        raise Error(
            f'{text} is the number of class "{name}" and the name of another. Give names as text.'
        )
    return name
