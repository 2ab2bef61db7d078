#pragma once

#include "cosen/results.h"
#include "data/dataset.h"
#include "model/classifier.h"
#include "model/inference.h"

namespace cosen {

/// What the report shows beside the figures in `results`. Without `pictures`, it has no examples.
Exhibits make_exhibits(const Results& results, const Classifier& classifier, const Dataset& data,
                       const Scored& scored, bool pictures);

}  // namespace cosen
