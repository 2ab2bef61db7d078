#include "engine/cpu/portions.h"

#include <algorithm>

#include "engine/cpu/buffer.h"

namespace cosen::cpu {

Portions::Portions(int images, int lanes, int chunk_size)
    : images_(images),
      chunk_size_(chunk_size),
      part_(divide_up(images, lanes)),
      taken_(divide_up(images, part_)) {}

Portion Portions::whole_part(int lane) const {
  return {lane, lane * part_, std::min(part_, images_ - lane * part_)};
}

Portion Portions::head(int lane) const {
  Portion portion = whole_part(lane);
  const int chunks = portion.count / chunk_size_;
  const int in_the_tail = lanes() > 1 ? (chunks + 1) / 4 : 0;
  if (in_the_tail > 0) portion.count = (chunks - in_the_tail) * chunk_size_;
  return portion;
}

std::optional<Portion> Portions::take_tail(int lane) {
  for (int step = 0; step < lanes(); ++step) {
    const int owner = (lane + step) % lanes();
    const Portion part = whole_part(owner);
    const int done = head(owner).count;
    if (done < part.count && !taken_[owner].test() && !taken_[owner].test_and_set()) {
      return Portion{lanes() + owner, part.first + done, part.count - done};
    }
  }
  return std::nullopt;
}

}  // namespace cosen::cpu
