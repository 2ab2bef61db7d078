/// Gathers what training and evaluating both report.
#pragma once

#include <string>
#include <vector>

#include "cosen/inspection.h"
#include "cosen/options.h"
#include "cosen/results.h"
#include "train/fit.h"

namespace cosen {

/// The figures, findings and exhibits for a classifier's answers.
Results summarise(const Classifier& classifier, const Dataset& data, const Inspection& inspection,
                  Source source, const Scored& scored, const OutputOptions& output);

/// The settings that decide a model, whether given or chosen.
Provenance provenance_of(const Task& task, const TrainOptions& options,
                         const std::optional<Recipe>& head_recipe = {});

}  // namespace cosen
