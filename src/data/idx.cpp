#include "data/idx.h"

#include <glib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/fail.h"
#include "data/naming.h"

namespace cosen {
namespace {

struct Element {
  std::uint8_t code;
  char kind;
  std::size_t width;
};

constexpr auto elements = std::to_array<Element>({
    {0x08, 'u', 1},
    {0x09, 'i', 1},
    {0x0B, 'i', 2},
    {0x0C, 'i', 4},
    {0x0D, 'f', 4},
    {0x0E, 'f', 8},
});

}  // namespace

Array read_idx(const std::filesystem::path& path) {
  Array array{.name = as_text(path.native()), .big_endian = true};
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) fail("{}: {}", array.name, g_strerror(errno));
  const auto read = [&](void* buffer, std::size_t size) {
    return gzread(file.get(), buffer, size);
  };

  // Two zeros, the type of the elements, and the number of axes.
  std::array<std::uint8_t, 4> magic{};
  read(magic.data(), magic.size());
  const auto* element = std::ranges::find(elements, magic[2], &Element::code);
  if (magic[0] != 0 || magic[1] != 0 || element == elements.end()) {
    fail("{}: is not an IDX file, though it is named like one.", array.name);
  }
  array.kind = element->kind;
  array.width = element->width;
  for (unsigned axis = 0; axis < magic[3]; ++axis) {
    std::uint32_t length = 0;
    if (read(&length, sizeof(length)) != sizeof(length)) fail("{}: is cut short.", array.name);
    array.shape.push_back(GUINT32_FROM_BE(length));
  }
  array.data = unpack(array, read);
  return array;
}

}  // namespace cosen
