#pragma once

#include <filesystem>
#include <string>
#include <vips/vips8>

#include "data/canvas.h"

namespace cosen {

inline vips::VImage to_vips(const Canvas& canvas) {
  [[maybe_unused]] static const int started = VIPS_INIT("tests");
  const Shape shape = canvas.shape;
  const vips::VImage image(vips_image_new_from_memory_copy(canvas.values.data(), shape.size(),
                                                           shape.width, shape.height,
                                                           shape.channels, VIPS_FORMAT_UCHAR));
  const auto space = shape.channels < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
  return image.copy(vips::VImage::option()->set("interpretation", space));
}

/// Saves in the format that the extension names. `options` are libvips's, such as "[Q=75]".
inline ImageSource save(const vips::VImage& image, const std::filesystem::path& path,
                        const std::string& options = "") {
  image.write_to_file((path.string() + options).c_str());
  return {path.filename(), path};
}

}  // namespace cosen
