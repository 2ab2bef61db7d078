/// A way to train on imbalanced classes, as the epoch loop sees it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "core/random.h"
#include "core/types.h"
#include "cosen/method_options.h"
#include "costs/decider.h"
#include "costs/evidence.h"
#include "costs/goal.h"
#include "costs/losses.h"
#include "costs/method_state.h"

namespace cosen {

/// A dense layer that a ReLU follows.
struct HiddenLayer {
  /// [outputs, inputs].
  Rows weight;
  Eigen::RowVectorXf bias;
};

/// Who chooses the samples of each epoch.
enum class Sampler {
  /// `Method::draw_epoch`.
  method,
  /// Likewise, and images are so distorted that repeating them teaches something new.
  method_with_distortion,
  /// A loop of the caller's own, in which classes appear in proportion to `MethodSetup::counts`.
  caller,
};

/// What every method is made from.
struct MethodSetup {
  MethodOptions options;
  Goal goal;
  /// The number of images in each class that the network will train on.
  std::vector<int> counts;
  Rule rule = Rule::argmax;
  Sampler sampler = Sampler::method;
};

/// The defaults are those of plain training; a method overrides what it does differently.
class Method {
 public:
  explicit Method(MethodSetup setup);
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Whether images must be held out. If not, train on all of them and pass empty evidence.
  bool needs_evidence() const;

  /// Whether `score` should choose among the epochs. Textbook methods keep the last, and so do
  /// goals with floors, whose promise a choice made on the same images would weaken.
  bool picks_epoch() const;

  /// Whether the next `update_costs` reads `Evidence::features`.
  virtual bool wants_features() const { return false; }

  /// Whether the method trains a dense head on a frozen network's features. Such a head's training
  /// starts with `add_samples` and `pretrain_hidden_layers`, on its own training samples only.
  virtual bool works_on_features() const { return false; }

  /// Appends synthetic samples.
  virtual void add_samples(Rows& features, std::vector<ClassId>& labels, Random& random) const;

  /// The layers to put between the features and the last layer, with their first weights.
  virtual std::vector<HiddenLayer> pretrain_hidden_layers(const Rows& features,
                                                          std::span<const ClassId> labels,
                                                          Random& random) const;

  /// Called before each epoch, with evidence that is empty before the first.
  /// `progress` is the share of the schedule that is done.
  virtual void update_costs(const Evidence& evidence, double progress);

  /// The samples of one epoch, as positions in `labels`, in the order to train on them. There are
  /// always as many as `labels`, so that every method takes the same number of steps.
  virtual Indices draw_epoch(std::span<const ClassId> labels, Random& random) const;

  /// The mean loss of a batch. `gradient` becomes that mean's derivative by `outputs`.
  virtual double loss(const Rows& outputs, std::span<const ClassId> labels, Rows& gradient) const;

  /// The matrix now in force between the last layer and the loss.
  Matrix costs() const;

  /// How well the network would meet the goal if training ended now, for choosing among epochs.
  /// Smooth in the outputs; higher is better; 0 for empty evidence.
  double score(const Evidence& evidence) const;

  /// How the trained network's outputs become probabilities and answers.
  Decider conclude(const Evidence& evidence) const;

  /// Everything that has changed since the method was made.
  MethodState state() const { return changing_.read(); }

  /// Goes on, bit for bit, from the `state` of a method that was made alike. Throws, and changes
  /// nothing, if the state has another shape.
  void restore(const MethodState& state) { changing_.write(state); }

 protected:
  const MethodOptions& options() const { return setup_.options; }
  const Goal& goal() const { return setup_.goal; }
  const std::vector<int>& counts() const { return setup_.counts; }
  int classes() const { return goal().classes(); }
  Sampler sampler() const { return setup_.sampler; }

  /// Makes a member part of `state`. A constructor calls this for each one that training changes.
  void keep(const std::string& name, StateMembers::Member member) { changing_.add(name, member); }

  /// Puts a matrix in force, given as logarithms. It is scaled so that its largest entry is 1.
  void set_log_costs(const Matrix& log_costs);

  /// One sample's part in `loss`: the loss that the options name, under the costs in force.
  virtual SampleLoss sample_loss(const Row& outputs, ClassId label) const;

  /// Whether `update_costs` reads the evidence.
  virtual bool learns() const { return false; }

  /// What turns the trained outputs into log probabilities for equal shares: see `make_decider`.
  virtual Vector shift() const;

 private:
  MethodSetup setup_;
  LossFunction loss_;
  Rows log_costs_;
  StateMembers changing_;
};

/// What `--method` accepts.
std::vector<std::string> method_names();

/// `counts` holds the number of images in each class that the network will train on.
std::unique_ptr<Method> make_method(const MethodOptions& options, std::span<const int> counts,
                                    const Goal& goal, Sampler sampler = Sampler::method);

}  // namespace cosen
