#include "model/engine_pool.h"

#include <algorithm>

#include "core/parallel.h"

namespace cosen {

void EnginePool::lend(const Network& network, const Weights& weights,
                      const std::function<void(Engine&)>& job) {
  const int threads = thread_count();
  std::optional<Engine> engine = take(threads);
  if (!engine) engine.emplace(network, weights);
  job(*engine);
  const std::scoped_lock lock(mutex_);
  idle_.push_back({threads, *std::move(engine)});
}

std::optional<Engine> EnginePool::take(int threads) {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return {};
  const auto fitting = std::ranges::find(idle_, threads, &Idle::threads);
  std::optional<Engine> engine;
  if (fitting != idle_.end()) engine = std::move(fitting->engine);
  // If none fits, the longest idle makes way for the one that is about to be made.
  idle_.erase(engine ? fitting : idle_.begin());
  return engine;
}

}  // namespace cosen
