#pragma once

#include "engine/cpu/chunk.h"
#include "engine/engine.h"

namespace cosen::cpu {

/// Writes a chunk of the batch as the network takes it: augmented, scaled and normalised.
void write_input(const Network& network, const Batch& batch, const Chunk& chunk, float* input);

}  // namespace cosen::cpu
