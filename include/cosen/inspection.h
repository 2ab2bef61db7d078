#pragma once

#include <string>
#include <vector>

namespace cosen {

/// What is in a data set, and what is wrong with it. Every name is valid UTF-8.
struct Inspection {
  /// The images of one class that are in use, by the part that the data puts them in.
  struct Class {
    std::string name;
    int train = 0;
    int validation = 0;
    int test = 0;
    /// Whether a model can give this answer: it has training images, or the model at hand knows it.
    bool trained = false;

    int total() const { return train + validation + test; }
  };

  /// How many pictures have one size, in pixels before any resizing.
  struct Size {
    int width = 0;
    int height = 0;
    int images = 0;
  };

  struct Unreadable {
    std::string name;
    std::string reason;
  };

  /// The files that show one picture, and the label of each.
  struct Copies {
    std::vector<std::string> names;
    std::vector<std::string> labels;
  };

  /// An image that is left out, because learning from it would give away a held-out one.
  struct Leak {
    std::string name;
    /// The test or validation image.
    std::string held_out;
    /// The two show the same picture. Otherwise they belong to one group.
    bool copy = false;
  };

  std::vector<Class> classes;
  /// The training images of the largest class over those of the smallest that has any.
  double imbalance = 1;
  /// The commonest first.
  std::vector<Size> sizes;

  std::vector<Unreadable> unreadable;
  /// Copies under one label.
  std::vector<Copies> duplicates;
  /// Copies under different labels.
  std::vector<Copies> conflicts;
  std::vector<Leak> leaks;

  /// Classes without any image in use.
  std::vector<std::string> empty_classes;
  /// Classes that have validation or test images only.
  std::vector<std::string> untrained_classes;
  /// Trained classes that a given validation or test set lacks.
  std::vector<std::string> missing_from_validation;
  std::vector<std::string> missing_from_test;
  /// Classes with too few images for their recall to mean much.
  std::vector<std::string> too_small;
  /// Classes whose names are probably one name typed two ways: "Cat" and "cat", "1" and "1.0".
  std::vector<std::string> named_alike;

  /// One plain sentence for each kind of thing above that puts figures in doubt.
  std::vector<std::string> findings;
};

}  // namespace cosen
