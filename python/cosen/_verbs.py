from typing import Unpack

from cosen import _core
from cosen._inputs import plain_data
from cosen._keywords import COMPARE, GOAL, INSPECT, TRAIN, describe_call
from cosen._model import Model
from cosen._report import Report
from cosen._types import Inputs, Labels, Path
from cosen.options import CompareOptions, GoalOptions, InspectOptions, TrainOptions


@TRAIN.document
def train(
    data: Inputs,
    labels: Labels | None = None,
    *,
    groups: Labels | None = None,
    save: bool = True,
    verbose: bool = True,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains a classifier, and measures it on images that it has not seen.

    Args:
        data: A path, as on the command line. With `labels`: files, arrays or PIL images, or an
            array with a feature vector in each row.
        labels: The class of each image or vector. Classes are named by their labels' text.
        groups: The patient, part or burst of each, which stays in one split.
        save: Whether to write the run's folder, which `resume` needs.
        verbose: Whether to tell of the plan and the progress on standard error.
    """
    flags = dict(options)
    given = plain_data(data, labels, groups, flags)
    call = describe_call("cosen.train", data, flags)
    try:
        model, results = _core.train(given, TRAIN.settings(flags), call, save, verbose)
    except KeyboardInterrupt as interrupt:
        if save:
            interrupt.add_note("To continue, make the same call with resume=True.")
        raise
    return Model(model, Report(*results))


@COMPARE.document
def compare(
    data: Inputs,
    labels: Labels | None = None,
    *,
    groups: Labels | None = None,
    save: bool = True,
    verbose: bool = True,
    **options: Unpack[CompareOptions],
) -> Report:
    """Trains several methods on the same splits, recipe and seeds. Data is given as to `train`."""
    flags = dict(options)
    given = plain_data(data, labels, groups, flags)
    call = describe_call("cosen.compare", data, flags)
    return Report(*_core.compare(given, COMPARE.settings(flags), call, save, verbose))


@INSPECT.document
def inspect(
    data: Inputs,
    labels: Labels | None = None,
    *,
    groups: Labels | None = None,
    verbose: bool = True,
    **options: Unpack[InspectOptions],
) -> Report:
    """What is in the data, and what is wrong with it. Data is given as to `train`."""
    flags = dict(options)
    given = plain_data(data, labels, groups, flags)
    return Report(*_core.inspect(given, INSPECT.settings(flags), verbose))


@GOAL.document
def load(run: Path, **goal: Unpack[GoalOptions]) -> Model:
    """Opens a run's folder or its model file, with any change of goal."""
    return Model(_core.Model.load(run).with_goal(GOAL.settings(goal)))
