"""cosen's ImageNet networks give timm's logits."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest
import timm
import torch
from safetensors.torch import load_file, save_file
from torch import nn

TOLERANCE = 1e-3
NAMES = ["resnet18.tv_in1k", "resnet34.a1_in1k", "resnet50.a1_in1k", "vgg16.tv_in1k"]
DOWNLOADED = NAMES if os.environ.get("COSEN_DOWNLOAD_ALL") else NAMES[:1]


def make_images() -> torch.Tensor:
    """Blotches with noise on top, so that shallow and deep layers both have something to see."""
    blotches = nn.functional.interpolate(torch.rand(2, 3, 7, 7), size=224, mode="bilinear")
    images = 200 * blotches + 55 * torch.rand(2, 3, 224, 224)
    return images.to(torch.uint8).permute(0, 2, 3, 1).contiguous()


def normalise(images: torch.Tensor, name: str) -> torch.Tensor:
    settings = timm.get_pretrained_cfg(name)
    assert settings is not None
    scaled = (images / 255 - torch.tensor(settings.mean)) / torch.tensor(settings.std)
    return scaled.permute(0, 3, 1, 2)


@torch.no_grad()
def make_random_model(name: str) -> nn.Module:
    """timm's own start has zero scales and biases, which would hide whole layers."""
    with torch.device("meta"):
        model = timm.create_model(name)
    model.to_empty(device="cpu")
    for key, tensor in model.state_dict().items():
        if tensor.dim() > 1:
            nn.init.kaiming_uniform_(tensor)
        elif key.endswith("running_var"):
            tensor.uniform_(1, 2)
        elif key.endswith("weight"):
            tensor.uniform_(0.5, 1)
        elif tensor.is_floating_point():
            tensor.uniform_(-0.1, 0.1)
        else:
            tensor.zero_()
    return model


@torch.no_grad()
def assert_same_logits(
    probe: Callable[..., None], name: str, model: nn.Module, weights: Path, folder: Path
) -> None:
    images = make_images()
    save_file({"images": images}, folder / "input")
    probe("logits", weights, folder / "input", folder / "output")
    expected = model.eval()(normalise(images, name))
    difference = (load_file(folder / "output")["logits"] - expected).abs().max()
    print(f"{name}: logits up to {expected.abs().max():.1f} differ by at most {difference:.1e}")
    assert (expected[0] - expected[1]).abs().max() > 10 * TOLERANCE, "the images must matter"
    assert difference < TOLERANCE


@pytest.mark.parametrize("name", NAMES)
def test_a_timm_model_saved_locally_gives_the_same_logits(
    name: str, probe: Callable[..., None], tmp_path: Path
) -> None:
    torch.manual_seed(0)
    model = make_random_model(name)
    weights = tmp_path / "weights.safetensors"
    save_file(model.state_dict(), weights)
    assert_same_logits(probe, name, model, weights, tmp_path)
    weights.unlink()


@pytest.mark.parametrize("name", DOWNLOADED)
def test_downloaded_weights_give_the_same_logits(
    name: str, probe: Callable[..., None], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    torch.manual_seed(0)
    monkeypatch.setenv("COSEN_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    probe("download", name.split(".")[0])
    weights = tmp_path / "pretrained/timm" / name / "model.safetensors"
    model = timm.create_model(name, checkpoint_path=weights)
    assert_same_logits(probe, name, model, weights, tmp_path)
    weights.unlink()
