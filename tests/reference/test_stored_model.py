"""Predicts with the stored model from docs/model-file.md alone, with none of cosen's code."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.special import logsumexp, softmax
from twin import load_twin

FOLDER = Path(__file__).parents[1] / "api/stored/format-1"
MODEL = FOLDER / "model.safetensors"


def outputs_for(pictures, preprocessing):
    """The crop has the network's size, so nothing is resized."""
    crop, window = preprocessing["crop"], preprocessing["window"]
    cut = pictures[:, crop["top"] :, crop["left"] :][:, : crop["height"], : crop["width"]]
    levels = (cut - window["low"]) / (window["high"] - window["low"]) * 255
    pixels = torch.tensor(levels.clip(0, 255).round(), dtype=torch.float32)
    twin = load_twin(MODEL).eval()
    return twin(twin.normalise(pixels[..., None])).detach().numpy()


def test_the_documented_steps_give_the_stored_predictions():
    with safe_open(MODEL, "numpy") as file:
        model = json.loads(file.metadata()["cosen.classifier"])
    tensors = {name.removeprefix("cosen."): value for name, value in load_file(MODEL).items()}
    names, decider, (floor,) = model["class_names"], model["decider"], model["goal"]["floors"]
    regret = tensors["goal.costs"] - tensors["goal.costs"].min(axis=1, keepdims=True)
    shift = tensors["decider.bias"] + np.log(tensors["goal.stated_shares"])
    rows = csv.DictReader((FOLDER / "predictions.csv").read_text(encoding="utf-8").splitlines())

    all_outputs = outputs_for(np.load(FOLDER / "pictures.npy"), model["preprocessing"])
    for outputs, row in zip(all_outputs, rows, strict=True):
        probabilities = softmax(decider["scale"] * outputs + shift)
        scores = -np.log(probabilities @ regret)
        odds = outputs[floor["class"]] - logsumexp(np.delete(outputs, floor["class"]))
        answer = floor["class"] if odds >= tensors["decider.thresholds"][0] else scores.argmax()
        unsure = scores[answer] - np.delete(scores, answer).max() < decider["unsure_below"]

        assert (row["label"], row["unsure"]) == (names[answer], str(unsure).lower())
        assert [float(row[f"p_{name}"]) for name in names] == pytest.approx(probabilities, abs=1e-3)
