"""Whole training steps match PyTorch's from the same weights."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from twin import Twin, load_twin

STEPS = 3
CLASSES = 10
# As shares of how far a tensor has moved. Weights get more room, because rounding can put a value
# on the other side of a ReLU, and that changes the gradient of every layer ahead of it.
STATISTICS_TOLERANCE = 1e-3
WEIGHTS_TOLERANCE = 2e-2
# AdamW's first step is the gradient's sign, which rounding decides where the gradient is near zero.
FLIPPED_SHARE = 0.005
ROUNDING = torch.finfo(torch.float32).eps


@dataclass
class Settings:
    optimiser: str
    learning_rate: float
    weight_decay: float
    head_rate: float = 2
    batch_size: int = 8


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """What Newton-Schulz rounds give, worked out on the singular values."""
    left, values, right = torch.linalg.svd(matrix.double(), full_matrices=False)
    values = values / values.norm(p=4)
    for _ in range(4):
        values = 3.4445 * values - 4.7750 * values**3 + 2.0315 * values**5
    return (left * (values / values.norm()) @ right).float()


class Muon(torch.optim.SGD):
    """Turns the filters, and leaves the other weights to SGD."""

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            (weight,) = group["params"]
            if weight.dim() != 4:
                continue
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            direction = weight.grad + 0.9 * velocity.mul_(0.9).add_(weight.grad)
            direction = orthogonalised(direction.flatten(1)).view(weight.shape)
            turned = weight - 0.35 * group["lr"] * weight.norm() * direction
            weight.copy_(turned * weight.norm() / turned.norm())
            weight.grad = None
        super().step()


def make_optimiser(twin: Twin, settings: Settings) -> torch.optim.Optimizer:
    head = twin.network["layers"][-1]["name"] + "."
    groups = [
        {
            "params": [parameter],
            "lr": settings.learning_rate * (settings.head_rate if name.startswith(head) else 1),
            "weight_decay": settings.weight_decay if parameter.dim() > 1 else 0,
        }
        for name, parameter in twin.named_parameters()
    ]
    if settings.optimiser == "adamw":
        return torch.optim.AdamW(groups)
    kind = Muon if settings.optimiser == "muon" else torch.optim.SGD
    return kind(groups, momentum=0.9, nesterov=True)


def train(
    twin: Twin, images: torch.Tensor, labels: torch.Tensor, settings: Settings
) -> list[float]:
    optimiser = make_optimiser(twin, settings)
    losses = []
    for batch in torch.arange(len(labels)).split(settings.batch_size):
        loss = nn.functional.cross_entropy(twin(twin.normalise(images[batch])), labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


@pytest.mark.parametrize(
    ("network", "shape"),
    [("resnet32", (32, 32, 3)), ("compact", (32, 32, 3)), ("compact", (28, 23, 1))],
    ids=["resnet32", "compact", "compact-grey"],
)
# The weight decay is far above real use, so that it shows within a few small steps.
@pytest.mark.parametrize(
    "settings",
    [Settings("sgd", 1e-3, 0.5), Settings("adamw", 1e-5, 5), Settings("muon", 1e-4, 5)],
    ids=lambda settings: settings.optimiser,
)
def test_losses_weights_and_running_statistics_match(
    network: str,
    shape: tuple[int, ...],
    settings: Settings,
    probe: Callable[..., None],
    tmp_path: Path,
) -> None:
    torch.manual_seed(0)
    count = STEPS * settings.batch_size
    images = torch.randint(256, (count, *shape), dtype=torch.uint8)
    labels = torch.randint(CLASSES, (count,))
    save_file(
        {"images": images, "targets": torch.eye(CLASSES)[labels]},
        tmp_path / "input",
        {name: str(value) for name, value in asdict(settings).items()},
    )
    probe("start", network, tmp_path / "input", tmp_path / "start")
    probe("train", tmp_path / "start", tmp_path / "input", tmp_path / "end")
    start, end = load_file(tmp_path / "start"), load_file(tmp_path / "end")

    twin = load_twin(tmp_path / "start")
    losses = train(twin, images, labels, settings)
    assert end["losses"].flatten().tolist() == pytest.approx(losses, abs=1e-4)
    for name, expected in twin.state_dict().items():
        if expected.is_floating_point():
            tolerance = STATISTICS_TOLERANCE if ".running_" in name else WEIGHTS_TOLERANCE
            allowed = tolerance * (expected - start[name]).norm() + ROUNDING * expected.norm()
            errors = (end[name] - expected).abs().flatten().sort().values
            if settings.optimiser == "adamw":
                errors = errors[: len(errors) - int(FLIPPED_SHARE * len(errors))]
            assert errors.norm() < allowed, name
