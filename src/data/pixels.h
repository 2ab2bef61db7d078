#pragma once

// From image sources to 8-bit pixels of one shape: survey a few, then decode them all, once.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/types.h"
#include "cosen/monitor.h"
#include "data/image_source.h"
#include "data/preprocessing.h"

namespace cosen {

/// The size of an upright picture, in pixels.
struct PictureSize {
  int width = 0;
  int height = 0;
  bool operator==(const PictureSize&) const = default;
};

/// Reads the value of `--crop`: "LEFT,TOP,WIDTH,HEIGHT", "none" or nothing.
std::optional<Region> parse_crop(std::string_view text);

/// What a set of pictures is like, as far as is needed to choose their `Preprocessing`.
struct Survey {
  /// The median size, after the crop.
  int width = 0;
  int height = 0;
  /// Whether one channel holds all there is to see.
  bool grey = true;
  /// Set if there are pictures of more than 8 bits.
  std::optional<IntensityWindow> window;
};

/// Looks at a few pictures of every class, so that a rare class counts as much as a common one.
/// `labels` has one entry for each source. Unreadable pictures are passed over, unless all are.
Survey survey_images(std::span<const ImageSource> sources, std::span<const ClassId> labels,
                     const std::optional<Region>& crop);

/// Decoded pictures of one shape. Copies share the pixels.
class Images {
 public:
  struct Entry {
    const std::uint8_t* pixels = nullptr;
    PictureSize original_size;
    std::string problem;
  };

  Images() = default;
  /// `storage` keeps the entries' pixels alive.
  Images(Shape shape, std::vector<Entry> entries, std::shared_ptr<const void> storage)
      : shape_(shape),
        entries_(std::make_shared<const std::vector<Entry>>(std::move(entries))),
        storage_(std::move(storage)) {}

  Shape shape() const { return shape_; }
  std::size_t size() const { return entries_ ? entries_->size() : 0; }

  /// The `shape().size()` values of one image. They are all zero if it is unreadable.
  const std::uint8_t* operator[](std::size_t index) const { return (*entries_)[index].pixels; }
  /// The picture's size before cropping and resizing.
  PictureSize original_size(std::size_t index) const { return (*entries_)[index].original_size; }
  /// Why an image is unreadable, as "<name>: <cause>". Empty if it was read.
  const std::string& problem(std::size_t index) const { return (*entries_)[index].problem; }

  /// The images at `indices`, in that order.
  Images select(std::span<const std::size_t> indices) const {
    return indices.empty() ? Images(shape_, {}, nullptr)
                           : Images(shape_, cosen::select(*entries_, indices), storage_);
  }

 private:
  Shape shape_;
  std::shared_ptr<const std::vector<Entry>> entries_;
  std::shared_ptr<const void> storage_;
};

/// Maps the pictures from the cache, after decoding in parallel those that are new or changed.
/// One that is unreadable gets a `problem`, and does not stop the others.
Images load_images(std::span<const ImageSource> sources, const Preprocessing& preprocessing,
                   const Monitor& monitor = {});

/// Decodes one picture into the `preprocessing.shape.size()` values of `out`, with no cache, and
/// returns its original size. Fails with "<name>: <cause>". Safe to call from several threads.
PictureSize decode_image(const ImageSource& source, const Preprocessing& preprocessing,
                         std::span<std::uint8_t> out);

/// The bytes of a JPEG file that shows the image at no more than 128 pixels a side.
std::string encode_thumbnail(const std::uint8_t* pixels, Shape shape);

}  // namespace cosen
