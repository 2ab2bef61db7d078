"""Write Caltech-101's label list, split as in the paper: 60% to train and 35% to test."""

import argparse
import csv
import random
import sys
from pathlib import Path

TRAIN_SHARE = 0.60
TEST_SHARE = 0.35


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="101_ObjectCategories")
    folder = parser.parse_args().folder.resolve()

    shuffler = random.Random(0)
    writer = csv.writer(sys.stdout)
    writer.writerow(["path", "label", "split"])
    for category in sorted(folder.iterdir()):
        if category.name == "BACKGROUND_Google":
            continue
        images = sorted(category.glob("*.jpg"))
        shuffler.shuffle(images)
        train, test = round(TRAIN_SHARE * len(images)), round(TEST_SHARE * len(images))
        writer.writerows([image, category.name, "train"] for image in images[:train])
        writer.writerows([image, category.name, "test"] for image in images[train : train + test])


if __name__ == "__main__":
    main()
