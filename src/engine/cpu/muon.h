/// Muon's step (Jordan et al., 2024), for filters whose output is normalised.
///
/// A gradient is dominated by a few directions, above all those of the common classes. Muon moves
/// equally far in every direction that the gradient has. Batch norm makes the filters' length
/// meaningless, so that is kept, where Muon as published has a weight decay: the rate is then an
/// angle, and suits any layer and any length of run.
#pragma once

#include "engine/cpu/parameters.h"

namespace cosen::cpu {

/// Turns the filters by about `angle` radians. It takes the first portion's gradient, and clears
/// it.
void muon_step(Parameter& filters, float angle);

}  // namespace cosen::cpu
