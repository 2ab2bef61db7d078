/// cosen trains image classifiers on data where the classes that matter are rare.
///
/// Input that cannot be used makes any function throw `Error`, with a message for the user.
#pragma once

#include <string_view>

#include "cosen/cost_learner.h"
#include "cosen/data.h"
#include "cosen/error.h"
#include "cosen/html.h"
#include "cosen/inspection.h"
#include "cosen/json.h"
#include "cosen/model.h"
#include "cosen/mpi_job.h"
#include "cosen/predictions.h"
#include "cosen/terminal_monitor.h"
#include "cosen/text.h"

namespace cosen {

struct Run {
  Model model;
  Results results;
};

/// Trains a classifier, measures it on images that it has not seen, and writes the run's folder.
Run train(const Data& data, const TrainOptions& options = {}, const Monitor& monitor = {});

/// Trains several methods on the same splits, recipe and seeds.
Comparison compare(const Data& data, const CompareOptions& options = {},
                   const Monitor& monitor = {});

/// What is in the data, and what is wrong with it.
Inspection inspect(const Data& data, const DataOptions& options = {}, int threads = 0,
                   const Monitor& monitor = {});

std::string_view version();

}  // namespace cosen
