"""Fine-tune timm's ResNet-18 with CrossEntropyLoss and with CoSenLoss, and score both.

The recipe and the seed are the same. CoSenLoss sets a tenth of each class's training images aside
for validation; CrossEntropyLoss needs none, and trains on them too. Its outputs are also scored
less the logarithm of each class's size, which is the cheapest remedy for imbalance.
"""

import argparse
from pathlib import Path

import numpy as np
import timm
import torch
from finetune_rival import normalise
from PIL import Image
from sklearn.metrics import recall_score
from sklearn.model_selection import train_test_split

from cosen.torch import CoSenLoss

BATCH = 128
LEARNING_RATE = 1e-3
VALIDATION_SHARE = 0.1

Images = tuple[torch.Tensor, torch.Tensor]


def load(folder: Path) -> Images:
    found = [(p, c) for c, of in enumerate(sorted(folder.iterdir())) for p in sorted(of.iterdir())]
    pixels = np.stack([np.asarray(Image.open(p).convert("RGB")) for p, _ in found])
    return normalise(torch.from_numpy(pixels)), torch.tensor([c for _, c in found])


@torch.no_grad()
def infer(model: torch.nn.Module, images: torch.Tensor) -> torch.Tensor:
    model.eval()
    return torch.cat([model(batch) for batch in images.split(BATCH)])


def train(
    criterion: torch.nn.Module, training: Images, validation: Images | None, epochs: int
) -> torch.nn.Module:
    torch.manual_seed(0)
    images, labels = training
    model = timm.create_model("resnet18.tv_in1k", pretrained=True, num_classes=len(labels.unique()))
    model = model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    steps = len(labels) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, epochs * steps)
    for _ in range(epochs):
        model.train()
        for batch in torch.randperm(len(labels)).tensor_split(steps):
            mirrored = torch.rand(len(batch), 1, 1, 1) < 0.5
            inputs = torch.where(mirrored, images[batch].flip(3), images[batch])
            optimiser.zero_grad()
            criterion(model(inputs), labels[batch]).backward()
            optimiser.step()
            schedule.step()
        if isinstance(criterion, CoSenLoss) and validation:
            criterion.update(infer(model, validation[0]), validation[1])
    return model


def report(name: str, labels: torch.Tensor, answers: torch.Tensor) -> None:
    recalls = recall_score(labels, answers, average=None)
    print(f"{name}: balanced accuracy {recalls.mean():.1%}, worst recall {recalls.min():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train/ and test/, of one image size")
    parser.add_argument("--epochs", type=int, default=2)
    arguments = parser.parse_args()
    images, labels = load(arguments.data / "train")
    test_images, test_labels = load(arguments.data / "test")

    model = train(torch.nn.CrossEntropyLoss(), (images, labels), None, arguments.epochs)
    outputs = infer(model, test_images)
    report("CrossEntropyLoss", test_labels, outputs.argmax(1))
    report("The same, logits adjusted", test_labels, (outputs - labels.bincount().log()).argmax(1))

    kept, held = train_test_split(
        np.arange(len(labels)), test_size=VALIDATION_SHARE, stratify=labels, random_state=0
    )
    criterion = CoSenLoss(labels[kept].bincount(), epochs=arguments.epochs)
    model = train(
        criterion, (images[kept], labels[kept]), (images[held], labels[held]), arguments.epochs
    )
    report("CoSenLoss", test_labels, criterion.predict(infer(model, test_images)))


if __name__ == "__main__":
    main()
