#include "api/exhibits.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "costs/feature_map.h"
#include "costs/separability.h"
#include "model/activation_map.h"
#include "report/class_rows.h"

namespace cosen {
namespace {

/// The map's time grows with the square of this.
constexpr std::size_t map_points = 800;

/// A label is in doubt when the model contradicts it with at least this confidence, and all but one
/// of the nearest images carry the model's answer as their label.
constexpr float confident = 0.9F;
constexpr std::size_t neighbours = 5;
constexpr std::size_t most_suspects = 48;

/// Works on positions in `Scored`.
class Curator {
 public:
  Curator(const Classifier& classifier, const Dataset& data, const Scored& scored)
      : classifier_(classifier),
        data_(data),
        scored_(scored),
        truth_(select(data.labels, scored.images)) {}

  void add_feature_views(Exhibits& exhibits) const {
    const int classes = static_cast<int>(classifier_.class_names.size());
    const std::vector<Indices> groups =
        group_by_class(truth_, static_cast<int>(data_.class_names.size()));
    Indices known;
    Indices mapped;
    for (const Indices& group : std::span(groups).first(classes)) {
      known.insert(known.end(), group.begin(), group.end());
      const Indices some = spread(group, std::max<std::size_t>(map_points / classes, 1));
      mapped.insert(mapped.end(), some.begin(), some.end());
    }
    Matrix table =
        separability(features()(known, Eigen::indexing::all), select(truth_, known), classes);
    for (ClassId label = 0; label < classes; ++label) {
      if (groups[label].size() < 2) table.row(label).setConstant(std::nan(""));
      if (groups[label].empty()) table.col(label).setConstant(std::nan(""));
    }
    exhibits.separability.assign(table.data(), table.data() + table.size());

    mapped = spread(mapped, map_points);
    const Rows points = feature_map(features()(mapped, Eigen::indexing::all));
    for (std::size_t i = 0; i < mapped.size(); ++i) {
      exhibits.feature_map.push_back({points(i, 0), points(i, 1), truth_[mapped[i]]});
    }
  }

  void add_examples(const Results& results, Exhibits& exhibits) const {
    ActivationMaps maps(classifier_);
    const auto show = [&](const Indices& chosen, std::size_t most, std::vector<Example>& gallery) {
      for (const std::size_t i : first(chosen, most)) gallery.push_back(example(i, maps));
    };
    Indices wrong = mistakes();
    for (const ConfusedPair pair : most_confused(results)) {
      Indices of_pair = wrong;
      std::erase_if(of_pair, [&](std::size_t i) {
        return std::cmp_not_equal(truth_[i], pair.truth) ||
               std::cmp_not_equal(answer(i).label, pair.answer);
      });
      show(of_pair, Exhibits::most_examples_per_pair, exhibits.confusions);
    }

    Indices doubtful = first(wrong, most_suspects);
    std::erase_if(doubtful, [&](std::size_t i) { return !label_in_doubt(i); });
    doubtful = first(doubtful, Exhibits::most_in_gallery);
    show(doubtful, Exhibits::most_in_gallery, exhibits.doubtful_labels);

    std::erase_if(wrong, [&](std::size_t i) { return std::ranges::count(doubtful, i) > 0; });
    if (const Matrix& costs = classifier_.decider.goal.costs; costs.size() > 0) {
      std::ranges::sort(wrong, std::greater(), [&](std::size_t i) {
        return std::pair(costs(truth_[i], answer(i).label), answer(i).confidence);
      });
    }
    show(wrong, Exhibits::most_in_gallery, exhibits.mistakes);
  }

 private:
  const Rows& features() const { return scored_.inference.features; }
  const Answer& answer(std::size_t i) const { return scored_.answers[i]; }

  /// The most confident first.
  Indices mistakes() const {
    Indices wrong;
    for (std::size_t i = 0; i < truth_.size(); ++i) {
      if (truth_[i] != answer(i).label && truth_[i] < std::ssize(classifier_.class_names))
        wrong.push_back(i);
    }
    std::ranges::sort(wrong, std::greater(), [&](std::size_t i) { return answer(i).confidence; });
    return wrong;
  }

  bool label_in_doubt(std::size_t i) const {
    if (answer(i).confidence < confident || truth_.size() <= neighbours) return false;
    Eigen::VectorXf distances = (features().rowwise() - features().row(i)).rowwise().squaredNorm();
    distances[i] = HUGE_VALF;
    std::size_t agreeing = 0;
    for (std::size_t taken = 0; taken < neighbours; ++taken) {
      Eigen::Index nearest = 0;
      distances.minCoeff(&nearest);
      distances[nearest] = HUGE_VALF;
      if (truth_[nearest] == answer(i).label) ++agreeing;
    }
    return agreeing + 1 >= neighbours;
  }

  Example example(std::size_t i, ActivationMaps& maps) const {
    const std::size_t image = scored_.images[i];
    const Rows map = maps.of({data_.images.shape(), {data_.images[image]}}, answer(i).label);
    return {data_.names[image],
            truth_[i],
            answer(i).label,
            answer(i).confidence,
            encode_thumbnail(data_.images[image], data_.images.shape()),
            {map.data(), map.data() + map.size()},
            static_cast<int>(map.cols())};
  }

  const Classifier& classifier_;
  const Dataset& data_;
  const Scored& scored_;
  std::vector<ClassId> truth_;
};

}  // namespace

Exhibits make_exhibits(const Results& results, const Classifier& classifier, const Dataset& data,
                       const Scored& scored, bool pictures) {
  Exhibits exhibits;
  const Curator curator(classifier, data, scored);
  curator.add_feature_views(exhibits);
  if (pictures) curator.add_examples(results, exhibits);
  return exhibits;
}

}  // namespace cosen
