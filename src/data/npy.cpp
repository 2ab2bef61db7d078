#include "data/npy.h"

#include <zip.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <string_view>

#include "core/fail.h"
#include "core/files.h"
#include "data/naming.h"
#include "data/pattern.h"

namespace cosen {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view extension = ".npy";
/// NumPy itself reads no more than 10,000 bytes.
constexpr std::size_t longest_header = 65'535;

[[noreturn]] void fail_as_cut_short(const std::string& name) {
  fail("{}: is cut short. Copy or save it again.", name);
}

[[noreturn]] void fail_on_header(const std::string& name) {
  fail("{}: its header is damaged. Save it again with numpy.save.", name);
}

/// Reads a header such as `{'descr': '<f4', 'fortran_order': False, 'shape': (60, 28, 28), }`.
Array parse_header(const std::string& name, const std::string& header) {
  const auto field = [&](const std::string& key, const std::string& value) {
    return Pattern(fmt::format("'{}': *{}", key, value), name).find(header);
  };
  const auto type = field("descr", R"('([<>|=](?:b1|[ui][1248]|f[48]|[SU][1-9]\d{0,3}))')");
  if (!type) {
    fail(
        "{}: holds Python objects, records or 16-bit floats, which are not read. Save images as "
        "uint8 or float32, and labels as int or str.",
        name);
  }
  const auto order = field("fortran_order", "(True|False)");
  const auto shape = field("shape", R"((\((?:\d{1,18}\b,? ?){0,8}\)))");
  if (!order || !shape) fail_on_header(name);

  constexpr std::size_t bytes_per_letter = 4;
  Array array{.name = name, .kind = (*type)[1]};
  array.width = std::stoul(type->substr(2)) * (array.kind == 'U' ? bytes_per_letter : 1);
  array.big_endian = type->starts_with('>');
  array.column_major = order == "True";
  std::istringstream lengths(*shape);
  char punctuation = 0;
  for (std::size_t length = 0; lengths >> punctuation >> length;) array.shape.push_back(length);
  return array;
}

/// Reads all that comes before the data. `next` gives some more bytes, or fewer at the end.
Array read_header(const std::string& name, const std::function<std::string(std::size_t)>& next) {
  if (next(magic.size()) != magic) fail("{}: is not a NumPy array. Save it with numpy.save.", name);
  const auto take = [&](std::size_t count) {
    std::string taken = next(count);
    if (taken.size() < count) fail_as_cut_short(name);
    return taken;
  };
  const int major_version = static_cast<std::uint8_t>(take(2)[0]);
  const std::size_t length_bytes = major_version == 1 ? 2 : 4;
  const std::size_t header_size = read_bits(take(length_bytes), /*big_endian=*/false);
  if (header_size > longest_header) fail_on_header(name);
  return parse_header(name, take(header_size));
}

auto open_archive(const std::filesystem::path& path) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive)
    fail("{}: is cut short or not a .npz file. Save it with numpy.savez.", path.string());
  return archive;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const auto file = std::make_shared<MappedFile>(path);
  std::string_view rest = file->bytes();
  Array array = read_header(as_text(path.native()), [&](std::size_t count) {
    std::string taken(rest.substr(0, count));
    rest.remove_prefix(taken.size());
    return taken;
  });
  if (rest.size() < size_in_bytes(array)) fail_as_cut_short(array.name);
  array.data = {file, std::to_address(rest.begin())};
  return array;
}

std::vector<std::string> npz_keys(const std::filesystem::path& path) {
  const auto archive = open_archive(path);
  std::vector<std::string> keys;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* entry = zip_get_name(archive.get(), i, 0);
    const std::string_view name = entry ? entry : "";
    if (name.ends_with(extension))
      keys.emplace_back(name.substr(0, name.size() - extension.size()));
  }
  return keys;
}

Array read_npz(const std::filesystem::path& path, const std::string& key) {
  const std::string name = as_text(path.string() + ':' + key);
  const std::string entry = key + std::string(extension);
  const auto archive = open_archive(path);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive.get(), entry.c_str(), 0), zip_fclose);
  if (!file) fail("{}: {}", name, zip_strerror(archive.get()));
  const auto read = [&](char* buffer, std::size_t size) {
    return zip_fread(file.get(), buffer, size);
  };
  Array array = read_header(name, [&](std::size_t count) {
    std::string taken(count, '\0');
    taken.resize(std::max<zip_int64_t>(read(taken.data(), count), 0));
    return taken;
  });
  array.data = unpack(array, read);
  return array;
}

}  // namespace cosen
