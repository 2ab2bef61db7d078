#include <algorithm>

#include "core/parallel.h"
#include "cosen/cosen.h"
#include "data/audit.h"
#include "data/imbalance.h"
#include "data/listing.h"
#include "data/memory.h"

namespace cosen {
namespace {

/// Fine enough to tell a copy from a part that differs by one scratch.
constexpr int largest_side = 128;

}  // namespace

Inspection inspect(const Data& data, const DataOptions& options, int threads,
                   const Monitor& monitor) {
  const ThreadLimit limit(threads);
  const std::optional<Region> crop = parse_crop(options.crop);
  const Listing listing = cut_to_imbalance(list_data(data, options, monitor), options.imbalance, 0);
  if (const int length = vector_length_of(data); length > 0) {
    return audit(load_dataset(listing, {.vector_length = length}, monitor));
  }
  const Survey survey = survey_listing(listing, crop);
  const Shape shape{std::min(survey.height, largest_side), std::min(survey.width, largest_side),
                    survey.grey ? 1 : 3};
  // The inspection itself names the unreadable files.
  const Monitor quiet{.note = monitor.note, .progress = monitor.progress};
  return audit(load_dataset(listing, {shape, crop, survey.window}, quiet));
}

}  // namespace cosen
