/// Results that no model produced, for the reports to show.
#pragma once

#include <string>
#include <vector>

#include "cosen/results.h"

namespace cosen {

/// 990 "good" and 10 "scratch" test images, and a model that always says "good".
Results always_the_majority();

/// Results with every part filled, for classes that get rarer and weaker along `names`.
/// Each example's picture is `picture`.
Results full_results(const std::vector<std::string>& names, int epochs = 3,
                     const std::string& picture = "\x89PNG");

/// "class 0", "class 1" and so on.
std::vector<std::string> numbered_classes(int count);

/// "cosen" against "ce", which is clearly worse, and "logit-adjust", which is within noise.
Comparison three_methods();

}  // namespace cosen
