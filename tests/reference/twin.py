"""A cosen network in PyTorch, built from its description in a model file (docs/model-file.md)."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

Description = dict[str, Any]


def make_module(layer: Description, example: torch.Tensor) -> nn.Module:
    """PyTorch's module for a layer whose input looks like `example`."""
    match layer["type"]:
        case "convolution":
            kernel = layer["kernel"]
            return nn.Conv2d(
                example.shape[1],
                layer["channels"],
                kernel,
                layer["stride"],
                kernel // 2,
                bias=layer["bias"],
            )
        case "batch_norm":
            return nn.BatchNorm2d(example.shape[1])
        case "max_pool":
            return nn.MaxPool2d(layer["kernel"], layer["stride"], layer["padding"])
        case "average_pool":
            return nn.AdaptiveAvgPool2d(layer["side"])
        case "dense":
            return nn.Linear(example[0].numel(), layer["outputs"])
        case "dropout":
            return nn.Dropout(layer["rate"])
    raise ValueError(f"no type of layer is named {layer['type']}")


class Twin(nn.Module):
    """Its `state_dict` has the names and layouts of the model file's weights."""

    def __init__(self, network: Description) -> None:
        super().__init__()
        self.network = network
        self.steps: list[tuple[Description, nn.Module]] = []
        shape = network["input"]
        outputs = {-1: torch.zeros(1, shape["channels"], shape["height"], shape["width"])}
        for index, layer in enumerate(network["layers"]):
            module = make_module(layer, outputs[layer["input"]]).eval()
            self._register(layer["name"], module)
            self.steps.append((layer, module))
            outputs[index] = self._run(layer, module, outputs)
        self.train()

    def normalise(self, images: torch.Tensor) -> torch.Tensor:
        """The network's input for 8-bit images of its own size, channels last."""
        channels = self.network["input"]["channels"]
        mean = torch.tensor(self.network["mean"][:channels])
        deviation = torch.tensor(self.network["deviation"][:channels])
        return ((images / 255 - mean) / deviation).permute(0, 3, 1, 2)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs = {-1: inputs}
        for index, (layer, module) in enumerate(self.steps):
            outputs[index] = self._run(layer, module, outputs)
        return outputs[len(self.steps) - 1]

    def _register(self, name: str, module: nn.Module) -> None:
        *path, last = name.split(".")
        parent: nn.Module = self
        for part in path:
            if not hasattr(parent, part):
                parent.add_module(part, nn.Module())
            parent = getattr(parent, part)
        parent.add_module(last, module)

    @staticmethod
    def _run(
        layer: Description, module: nn.Module, outputs: dict[int, torch.Tensor]
    ) -> torch.Tensor:
        values = outputs[layer["input"]]
        output: torch.Tensor = module(values.flatten(1) if layer["type"] == "dense" else values)
        # In place, as in timm, so that a timing of the twin is fair to PyTorch.
        if layer.get("shortcut") is not None:
            output += outputs[layer["shortcut"]]
        return output.relu_() if layer["relu"] else output


def load_twin(model_file: Path) -> Twin:
    """The network of a cosen model file, with its weights."""
    with safe_open(model_file, "pt") as file:
        twin = Twin(json.loads(file.metadata()["cosen.classifier"])["network"])
    tensors = load_file(model_file)
    twin.load_state_dict({k: v for k, v in tensors.items() if not k.startswith("cosen.")})
    return twin
