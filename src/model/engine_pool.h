#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/engine.h"

namespace cosen {

/// Keeps a network's engines between calls, since making one takes longer than using it on an
/// image.
///
/// Threads may share a pool. It holds no more engines than have been in use at one time.
class EnginePool {
 public:
  /// Calls `job` with an engine for the current thread count, which nobody else uses meanwhile.
  /// Every call must give the same `network` and `weights`.
  void lend(const Network& network, const Weights& weights,
            const std::function<void(Engine&)>& job);

 private:
  struct Idle {
    int threads = 0;
    Engine engine;
  };

  std::optional<Engine> take(int threads);

  std::mutex mutex_;
  std::vector<Idle> idle_;
};

}  // namespace cosen
