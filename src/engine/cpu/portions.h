/// How lanes share the images of a stage.
///
/// Each lane has an equal part. A part of three chunks or more is cut in two portions: a head, and
/// a tail of about a quarter. The tail goes to whichever lane reaches it first, so a slow or busy
/// core holds up the others less. Sums are kept for each portion, never for each lane, so results
/// do not depend on who took which.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

namespace cosen::cpu {

struct Portion {
  int index = 0;
  int first = 0;
  int count = 0;
};

/// The bound on a portion's index.
inline int most_portions(int lanes) { return 2 * lanes; }

class Portions {
 public:
  Portions(int images, int lanes, int chunk_size);

  /// The lanes that have a part.
  int lanes() const { return static_cast<int>(taken_.size()); }
  /// Whether parts are long enough to be cut in two.
  bool has_tails() const { return head(0).count < part_; }

  /// The portion that only this lane works on.
  Portion head(int lane) const;
  /// A tail that no lane has taken yet, if possible this lane's own. Lanes may ask side by side.
  std::optional<Portion> take_tail(int lane);

 private:
  Portion whole_part(int lane) const;

  int images_;
  int chunk_size_;
  int part_;
  std::vector<std::atomic_flag> taken_;
};

}  // namespace cosen::cpu
