"""Fine-tune timm's ResNet-18 in PyTorch for a fixed wall time and score it on a test folder.

This is the rival for `cosen train DATA`: 224 px, AdamW, a cosine schedule over the time allowed,
flips, and cross-entropy with or without class weights.
"""

import argparse
import math
import time
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from sklearn.metrics import accuracy_score, balanced_accuracy_score

SIDE = 224
BATCH = 32
LEARNING_RATE = 3e-4
WARM_UP = 0.05
MEAN = torch.tensor(timm.data.IMAGENET_DEFAULT_MEAN).view(1, 3, 1, 1) * 255
DEVIATION = torch.tensor(timm.data.IMAGENET_DEFAULT_STD).view(1, 3, 1, 1) * 255


def load(folder: Path, classes: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
    """Decode every image once, so that no training step waits for a file."""
    found = [(p, c) for c, name in enumerate(classes) for p in sorted((folder / name).iterdir())]
    pixels = [np.asarray(Image.open(p).convert("RGB").resize((SIDE, SIDE))) for p, _ in found]
    return torch.from_numpy(np.stack(pixels)), torch.tensor([c for _, c in found])


def normalise(pixels: torch.Tensor) -> torch.Tensor:
    """Bytes as NHWC to floats in channels_last, PyTorch's fastest layout on a CPU."""
    return (pixels.permute(0, 3, 1, 2).float() - MEAN) / DEVIATION


def flip_some(pixels: torch.Tensor) -> torch.Tensor:
    for axis in (1, 2):
        chosen = torch.rand(len(pixels)) < 0.5
        pixels[chosen] = pixels[chosen].flip(axis)
    return pixels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train/ and test/")
    parser.add_argument("--seconds", type=float, required=True, help="wall time, loading included")
    parser.add_argument("--class-weights", action="store_true", help="weigh by inverse class size")
    arguments = parser.parse_args()

    deadline = time.monotonic() + arguments.seconds
    torch.manual_seed(0)
    classes = sorted(p.name for p in (arguments.data / "train").iterdir())
    images, labels = load(arguments.data / "train", classes)
    model = timm.create_model("resnet18.tv_in1k", pretrained=True, num_classes=len(classes))
    model = model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    weights = 1 / torch.bincount(labels).float() if arguments.class_weights else None
    loss = torch.nn.CrossEntropyLoss(weight=weights)

    start, trained, order = time.monotonic(), 0, torch.empty(0, dtype=torch.long)
    while (progress := (time.monotonic() - start) / (deadline - start)) < 1:
        if len(order) < BATCH:
            order = torch.randperm(len(labels))
        batch, order = order[:BATCH], order[BATCH:]
        rate = min(progress / WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
        optimiser.zero_grad()
        loss(model(normalise(flip_some(images[batch]))), labels[batch]).backward()
        optimiser.step()
        trained += BATCH

    images, labels = load(arguments.data / "test", classes)
    model.eval()
    with torch.inference_mode():
        said = torch.cat([model(normalise(part)).argmax(1) for part in images.split(BATCH)])
    print(
        f"{trained} images trained; balanced accuracy {balanced_accuracy_score(labels, said):.2%},"
        f" accuracy {accuracy_score(labels, said):.2%}"
    )


if __name__ == "__main__":
    main()
