"""`cosen.torch.CoSenLoss`, on Gaussian classes whose ideal outputs are known."""

import copy
import io
import os
import pickle
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import pytest
import torch
from torch.nn.functional import cross_entropy, one_hot

import cosen
from cosen.torch import CoSenLoss

COUNTS = [900, 90, 10]
NAMES = ["nevus", "keratosis", "melanoma"]
DISTANCE = 2


def draw(counts, seed=0):
    """Features and labels. `DISTANCE` times the features are the outputs for equal shares."""
    labels = torch.arange(3).repeat_interleave(torch.tensor(counts))
    noise = torch.randn(len(labels), 3, generator=torch.Generator().manual_seed(seed))
    return noise + DISTANCE * one_hot(labels, 3), labels


def taught(**options):
    """A criterion with a margin, so that its rows differ, after one update."""
    criterion = CoSenLoss(COUNTS, margin=3, epochs=2, **options)
    features, labels = draw([60, 40, 30])
    criterion.update(features + torch.tensor([1.0, 0, -1]), labels, features)
    return criterion


def recalls(answers, labels):
    return labels[answers == labels].bincount(minlength=3) / labels.bincount()


def train(criterion, counts=COUNTS):
    """A linear model's outputs on new images, and their labels."""
    torch.manual_seed(0)
    model = torch.nn.Linear(3, 3)
    optimiser = torch.optim.SGD(model.parameters(), 0.5, momentum=0.8)
    features, labels = draw(counts)
    held_out, held_out_labels = draw([100, 60, 50], seed=1)
    for _ in range(4):
        for _ in range(25):
            optimiser.zero_grad()
            criterion(model(features), labels).backward()
            optimiser.step()
        if isinstance(criterion, CoSenLoss):
            criterion.update(model(held_out), held_out_labels)
    features, labels = draw([2000] * 3, seed=2)
    return model(features).detach(), labels


def test_loss_and_gradient_match_the_cpp_ones():
    criterion = taught()
    assert not torch.allclose(criterion.log_costs[0], criterion.log_costs[2], atol=0.1)
    outputs, labels = draw([5, 4, 3], seed=3)
    outputs = (3 * outputs).requires_grad_()
    loss = criterion(outputs, labels)
    loss.backward()
    value, gradient = criterion._learner.loss(outputs.detach().numpy(), labels.numpy())
    assert loss.item() == pytest.approx(value, rel=1e-6)
    assert outputs.grad.flatten().tolist() == pytest.approx(gradient, abs=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"reduction": "none"}, {"reduction": "sum", "label_smoothing": 0.1}]
)
def test_starts_as_logit_adjustment_with_the_options_of_cross_entropy(options):
    outputs, labels = draw([2, 2, 2])
    mixed = 0.7 * one_hot(labels) + 0.3 * one_hot(labels.flip(0))
    labels[0] = -100
    for targets in labels, mixed:
        torch.testing.assert_close(
            CoSenLoss(COUNTS, **options)(outputs, targets),
            cross_entropy(outputs + torch.tensor(COUNTS).log(), targets, **options),
        )


def test_beats_cross_entropy_and_is_calibrated():
    outputs, labels = train(torch.nn.CrossEntropyLoss())
    plain = recalls(outputs.argmax(1), labels).mean()
    criterion = CoSenLoss(COUNTS, epochs=4)
    outputs, labels = train(criterion)
    assert recalls(criterion.predict(outputs), labels).mean() > plain + 0.1
    ideal = (DISTANCE * draw([2000] * 3, seed=2)[0]).softmax(1)
    assert (criterion.predict_proba(outputs) - ideal).abs().mean() < 0.04
    assert criterion.unsure(outputs).float().mean() == pytest.approx(0.1, abs=0.05)


def test_costs_follow_a_loader_that_resamples():
    criterion = CoSenLoss(COUNTS, drawn=[1, 1, 1], step=0)
    assert criterion.log_costs.abs().max() < 1e-6
    outputs, labels = train(criterion, [300] * 3)
    assert recalls(outputs.argmax(1), labels).min() > 0.8


def test_a_floor_holds_on_new_images_and_too_few_images_warn():
    criterion = CoSenLoss(COUNTS, classes=NAMES, min_recall={2: 0.95})
    with pytest.warns(cosen.DataWarning, match="only after"):
        criterion.predict(torch.zeros(1, 3))
    outputs, labels = draw([0, 0, 2000])
    held = 0
    for seed in range(1, 101):
        criterion.update(*draw([100, 60, 50], seed))
        held += recalls(criterion.predict(outputs), labels)[2] >= 0.95
    assert held >= 85  # 90 are promised on average.
    with pytest.warns(cosen.DataWarning, match='"melanoma" cannot be promised.*there are 5'):
        criterion.update(*draw([20, 10, 5]))


def test_a_cost_matrix_or_file_gives_the_bayes_rule(tmp_path):
    costs = torch.tensor([[0.0, 1, 1], [5, 0, 1], [80, 20, 0]])
    file = tmp_path / "costs.csv"
    file.write_text(",2,1,0\n0,1,1,0\n1,1,0,5\n2,0,20,80\n")
    from_file = CoSenLoss(COUNTS, costs=file, shares={0: 0.8})
    file.unlink()
    outputs, labels = draw([50, 50, 50])
    for criterion in CoSenLoss(COUNTS, costs=costs, shares="0=0.8"), copy.deepcopy(from_file):
        criterion.update(outputs, labels)
        expected = (criterion.predict_proba(outputs) @ costs).argmin(1)
        assert torch.equal(criterion.predict(outputs), expected)


@pytest.mark.parametrize("margin", [0, 3])
def test_an_update_leaves_out_ignored_images(margin):
    outputs, labels = draw([60, 40, 30])
    labels[::4] = -100
    padded, plain = (CoSenLoss(COUNTS, margin=margin) for _ in range(2))

    def update(criterion, rows):
        return criterion.update(outputs[rows], labels[rows], outputs[rows] if margin else ())

    assert update(padded, slice(None)) == update(plain, labels >= 0)
    assert torch.equal(padded.log_costs, plain.log_costs)
    with pytest.raises(cosen.Error, match="outputs"):
        padded.update(outputs[1:], labels, outputs)
    with pytest.raises(cosen.Error, match="features"):
        padded.update(outputs, labels, outputs[1:])


def test_the_score_prefers_the_better_model():
    outputs, labels = draw([50, 50, 50])
    worse = outputs - one_hot(labels)
    assert CoSenLoss(COUNTS).update(outputs, labels) > CoSenLoss(COUNTS).update(worse, labels)


def through_state_dict(criterion):
    file = io.BytesIO()
    torch.save(criterion.state_dict(), file)
    file.seek(0)
    fresh = CoSenLoss(COUNTS, margin=3, epochs=2, objective="worst-class", min_recall={1: 0.9})
    fresh.load_state_dict(torch.load(file, weights_only=True))
    return fresh


@pytest.mark.parametrize(
    "duplicate", [through_state_dict, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_on_bit_for_bit_and_on_its_own(duplicate):
    original = taught(objective="worst-class", min_recall={1: 0.9})
    twin = duplicate(original)
    outputs, labels = draw([40, 40, 40], seed=4)
    for _ in range(2):
        assert torch.equal(twin.log_costs, original.log_costs)
        for method in CoSenLoss.predict, CoSenLoss.predict_proba, CoSenLoss.unsure:
            assert torch.equal(method(twin, outputs), method(original, outputs))
        original.update(outputs, labels, outputs)
        assert not torch.equal(twin.log_costs, original.log_costs)
        with torch.inference_mode():
            twin.update(outputs.split(7), labels.split(7), outputs.split(7))


def test_under_autocast_the_loss_keeps_single_precision():
    criterion = taught()
    model = torch.nn.Linear(3, 3)
    features, labels = draw([40, 40, 40])
    with torch.autocast("cpu", torch.bfloat16):
        outputs = model(features)
        loss = criterion(outputs, labels)
    assert outputs.dtype == torch.bfloat16
    assert torch.equal(loss, criterion(outputs.float(), labels))
    criterion.update(outputs, labels, features.half())
    assert criterion.predict_proba(outputs).dtype == torch.float32


def test_the_step_stays_on_its_device_and_is_one_graph():
    # A meta tensor has no values, so anything that waited for one would fail.
    criterion = taught()
    outputs = torch.empty(4, 3, device="meta", requires_grad=True)
    labels = torch.empty(4, dtype=torch.long, device="meta")
    with torch.inference_mode():
        criterion(outputs, labels)
    assert criterion.log_costs.is_meta and not criterion.log_costs.is_inference()
    criterion(outputs, labels).backward()
    assert outputs.grad.is_meta
    assert torch.compile(taught(), fullgraph=True, backend="eager")(outputs, labels).is_meta

    criterion = CoSenLoss(COUNTS)
    compiled = torch.compile(criterion, fullgraph=True, backend="eager")
    outputs, labels = draw([40, 40, 40])
    before = compiled(outputs, labels)
    criterion.update(outputs + torch.tensor([2.0, 0, 0]), labels)
    assert compiled(outputs, labels) == criterion(outputs, labels) != before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": Counter([1, 0, 0])}, "counts: give a list"),
        ({"counts": [0.9, 0.1]}, "whole numbers"),
        ({"counts": [5, 0]}, "at least two"),
        ({"counts": [5, 5, -1]}, "at least two"),
        ({"classes": ["a", "a", "b"]}, "3 different names"),
        ({"objective": "balance"}, 'Did you mean "balanced"'),
        ({"min_recall": {3: 0.9}}, 'no class is named "3"'),
        ({"classes": [1, 2, 3], "min_recall": {1: 0.9}}, 'number of class "2" and the name of'),
        ({"costs": [[0, 1], [1, 0]]}, "3 rows of 3"),
        ({"costs": -torch.eye(3)}, "0 or more"),
        ({"costs": torch.ones(3, 3)}, "no answer costs more"),
        ({"costs": 1 - torch.eye(3), "objective": "f1"}, "a goal of its own"),
        ({"drawn": [1, 1]}, "drawn: give 3"),
        ({"epochs": 0}, "epochs"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(cosen.Error, match=message):
        CoSenLoss(**{"counts": COUNTS} | options)


def test_bad_input_is_refused_and_changes_nothing():
    criterion = taught()
    before = criterion.get_extra_state()
    outputs, labels = draw([2, 2, 2])
    for message, call in {
        "3 columns": lambda: criterion(outputs[:, :1], labels),
        r"shape is \[3, 6\]": lambda: criterion.update(outputs.T, labels, outputs),
        "not 5 rows": lambda: criterion.update(outputs, labels[1:], outputs),
        "3 is no class": lambda: criterion.update(outputs, labels + 1, outputs),
        "an integer": lambda: criterion.update(outputs, labels / 2, outputs),
        "there are none": lambda: criterion.update([], []),
        "a margin needs": lambda: criterion.update(outputs, labels),
        "features: some are not finite": lambda: criterion.update(outputs, labels, outputs / 0),
        "outputs: some are not finite": lambda: criterion.predict(outputs / 0),
        "other classes": lambda: criterion.load_state_dict(CoSenLoss([5, 1]).state_dict()),
        "damaged": lambda: criterion.set_extra_state(torch.full_like(before, 255)),
    }.items():
        with pytest.raises(cosen.Error, match=message):
            call()
    assert torch.equal(criterion.get_extra_state(), before)
    assert criterion.predict(outputs[:0]).shape == (0,)


def run_rank(rank, folder):
    """Trains under DistributedDataParallel, beside a criterion that is given all the images."""
    torch.distributed.init_process_group(
        "gloo", f"file://{folder}/store", rank=rank, world_size=2, timeout=timedelta(minutes=2)
    )
    alone = [torch.distributed.new_group([member]) for member in range(2)][rank]
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3, 3))
    optimiser = torch.optim.SGD(model.parameters(), 0.5)
    criterion, reference = (CoSenLoss(COUNTS, epochs=4, margin=1) for _ in range(2))
    features, labels = draw(COUNTS, seed=rank)
    held_out, held_out_labels = draw([50, 30, 20], seed=2)
    unequal = slice(70), slice(70, None)
    one_has_none = slice(0), slice(None)
    both_have_all = slice(None), slice(None)
    for shards in unequal, one_has_none, both_have_all:
        optimiser.zero_grad()
        criterion(model(features), labels).backward()
        optimiser.step()
        with torch.inference_mode():
            everything = model(held_out), held_out_labels, held_out
            criterion.update(*(part[shards[rank]] for part in everything))
        reference.update(*everything, group=alone)
        assert torch.equal(criterion.get_extra_state(), reference.get_extra_state())
    with pytest.raises(cosen.Error, match="no class"):
        criterion.update(held_out, held_out_labels + rank, held_out)
    torch.save(criterion.log_costs, f"{folder}/{rank}.pt")
    torch.distributed.destroy_process_group()


def test_two_processes_end_with_equal_costs(tmp_path):
    ranks = [
        subprocess.Popen(
            [
                sys.executable,
                "-c",
                f"import test_torch; test_torch.run_rank({rank}, {str(tmp_path)!r})",
            ],
            cwd=os.path.dirname(__file__),
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        )
        for rank in range(2)
    ]
    assert [process.wait() for process in ranks] == [0, 0]
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert torch.equal(first, second)
    assert not torch.allclose(first, CoSenLoss(COUNTS).log_costs, atol=0.01)
