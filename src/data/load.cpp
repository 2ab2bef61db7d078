#include <algorithm>
#include <unordered_map>

#include "core/parallel.h"
#include "cosen/error.h"
#include "data/image_cache.h"
#include "data/pixels.h"

namespace cosen {
namespace {

/// Points `entries` at the intact images that the cache has, and returns the packs that hold them.
std::vector<Pack> find_cached(std::span<const std::uint64_t> fingerprints,
                              const Preprocessing& preprocessing,
                              std::span<Images::Entry> entries) {
  const std::vector<StoredPack> stored = stored_packs(preprocessing);
  if (stored.empty()) return {};
  // Sources with one fingerprint share the entry of the first.
  std::unordered_map<std::uint64_t, std::size_t> first_with;
  for (std::size_t i = 0; i < fingerprints.size(); ++i) first_with.emplace(fingerprints[i], i);

  std::vector<Pack> used;
  for (const StoredPack& candidate : stored) {
    const Pack& pack = candidate.pack;
    bool is_used = false;
    for (std::size_t slot = 0; slot < pack.records().size(); ++slot) {
      const Pack::Record& record = pack.records()[slot];
      const auto wanted = first_with.find(record.fingerprint);
      if (wanted == first_with.end() || entries[wanted->second].pixels != nullptr) continue;
      if (!pack.is_intact(slot)) continue;
      entries[wanted->second] = {pack.pixels(slot).data(), record.original_size};
      is_used = true;
    }
    if (is_used) {
      candidate.mark_used();
      used.push_back(pack);
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = entries[first_with[fingerprints[i]]];
  return used;
}

}  // namespace

Images load_images(std::span<const ImageSource> sources, const Preprocessing& preprocessing,
                   const Monitor& monitor) {
  std::vector<std::uint64_t> fingerprints(sources.size());
  parallel_for(sources.size(), [&](std::size_t i) { fingerprints[i] = fingerprint(sources[i]); });

  std::vector<Images::Entry> entries(sources.size());
  std::vector<Pack> packs = find_cached(fingerprints, preprocessing, entries);
  Indices missing;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!entries[i].pixels) missing.push_back(i);
  }

  if (!missing.empty()) {
    const NewPack fresh(preprocessing, missing.size(), monitor);
    const Pack& pack = packs.emplace_back(fresh.pack());
    const auto decode = [&](std::size_t slot) {
      const std::size_t i = missing[slot];
      entries[i].pixels = pack.pixels(slot).data();
      try {
        entries[i].original_size = decode_image(sources[i], preprocessing, pack.pixels(slot));
        pack.seal(slot, fingerprints[i], entries[i].original_size);
      } catch (const Error& error) {
        // It is not cached, so that a passing fault is not remembered.
        std::ranges::fill(pack.pixels(slot), 0);
        entries[i].problem = error.what();
      }
    };
    parallel_for(missing.size(), decode,
                 [&](double done) { monitor.progress("Reading images", done); });
    if (std::ranges::any_of(missing, [&](std::size_t i) { return entries[i].problem.empty(); })) {
      fresh.publish();
    }
  }
  return {preprocessing.shape, std::move(entries),
          std::make_shared<std::vector<Pack>>(std::move(packs))};
}

}  // namespace cosen
