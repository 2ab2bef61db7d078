#pragma once

// The cache is a folder of packs. A pack holds the images that one load had to decode, each under
// a fingerprint of its source, and never changes once it has its name. So runs share packs without
// locks, and adding ten photos to a data set decodes ten photos.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "data/pixels.h"

namespace cosen {

/// Differs if the source's pixels may differ. A file is judged by its path, size and times.
std::uint64_t fingerprint(const ImageSource& source);

/// Images of one shape, mapped from a file or held in memory. Copies share them.
class Pack {
 public:
  struct Record {
    std::uint64_t fingerprint = 0;
    /// Of the pixels and the other fields. It exposes a pack that a crash or a bad disk has spoilt.
    std::uint64_t checksum = 0;
    PictureSize original_size;
  };

  /// `memory` holds `count` records, and then as many images.
  Pack(std::shared_ptr<void> memory, std::size_t count, Shape shape)
      : memory_(std::move(memory)), count_(count), image_size_(shape.size()) {}

  /// The memory that a pack takes for each image.
  static std::size_t bytes_per_image(Shape shape) { return sizeof(Record) + shape.size(); }

  std::span<Record> records() const { return {static_cast<Record*>(memory_.get()), count_}; }
  std::span<std::uint8_t> pixels(std::size_t slot) const;

  /// Declares that a slot's pixels are written.
  void seal(std::size_t slot, std::uint64_t source_fingerprint, PictureSize original_size) const;
  /// Whether a slot is as it was sealed.
  bool is_intact(std::size_t slot) const;

 private:
  std::uint64_t checksum(std::size_t slot) const;

  std::shared_ptr<void> memory_;
  std::size_t count_;
  std::size_t image_size_;
};

struct StoredPack {
  std::filesystem::path path;
  Pack pack;

  /// Puts off its removal.
  void mark_used() const;
};

/// The packs that were made with this preprocessing.
std::vector<StoredPack> stored_packs(const Preprocessing& preprocessing);

/// A pack that is being filled. No other run sees it until it is published.
class NewPack {
 public:
  /// Makes room in the cache by removing old packs. If the cache cannot take it, the pack is held
  /// in memory, with a warning; if memory cannot either, this fails.
  NewPack(const Preprocessing& preprocessing, std::size_t count, const Monitor& monitor);
  ~NewPack();
  NewPack(const NewPack&) = delete;
  NewPack& operator=(const NewPack&) = delete;

  const Pack& pack() const { return pack_; }
  void publish() const;

 private:
  std::filesystem::path draft_;
  Pack pack_;
};

}  // namespace cosen
