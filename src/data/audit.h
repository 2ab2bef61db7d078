#pragma once

#include "cosen/inspection.h"
#include "data/dataset.h"

namespace cosen {

/// Counts what is in `data`, and says in `findings` what would put figures measured on it in doubt.
Inspection audit(const Dataset& data);

}  // namespace cosen
