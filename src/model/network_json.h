/// A network as the model file describes it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "nn/network.h"

namespace cosen {

// nlohmann's conversions find these by name. Reading checks the form only: `Shapes` does the rest.

void to_json(nlohmann::json& object, const Shape& shape);
void from_json(const nlohmann::json& object, Shape& shape);

void to_json(nlohmann::json& object, const Network& network);
void from_json(const nlohmann::json& object, Network& network);

}  // namespace cosen
