#include "data/image_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <system_error>

#include "core/fail.h"
#include "core/files.h"
#include "data/picture.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

/// Raise it whenever the same file and preprocessing would give other pixels.
constexpr int decoder_version = 1;

constexpr std::string_view pack_prefix = "pack-";
constexpr std::string_view published_extension = ".pixels";

/// The cache takes no more than this share of the space that it and the free disk have together,
/// unless one data set needs more.
constexpr double share_of_disk = 0.25;
constexpr std::chrono::days longest_unused{14};
/// No load takes this long, so a draft this old was left by a run that was killed.
constexpr std::chrono::days oldest_draft{1};

fs::path pack_folder() { return cache_folder() / "images"; }

/// What the names of all packs with this preprocessing start with.
std::string family(const Preprocessing& preprocessing) {
  const Shape shape = preprocessing.shape;
  const Region crop = preprocessing.crop.value_or(Region{});
  const IntensityWindow window = preprocessing.window.value_or(IntensityWindow{});
  const std::string settings = fmt::format(
      "{} {} {} {} {} {} {} {} {} {}", decoder_version, shape.height, shape.width, shape.channels,
      crop.left, crop.top, crop.width, crop.height, window.low, window.high);
  return fmt::format("{}{:016x}-", pack_prefix, XXH3_64bits(settings.data(), settings.size()));
}

std::vector<fs::path> files_starting_with(std::string_view prefix) {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(pack_folder(), absent)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  return paths;
}

/// Removes stale packs, then the least recently used, until `needed` more bytes fit the budget.
/// A run that has mapped a removed pack goes on undisturbed.
void make_room(std::size_t needed) {
  struct File {
    fs::file_time_type used;
    double size;
    fs::path path;
  };
  std::vector<File> files;
  auto total = static_cast<double>(needed);
  auto space = static_cast<double>(fs::space(pack_folder()).available);
  std::error_code gone;  // Another run may be making room too.
  for (const fs::path& path : files_starting_with(pack_prefix)) {
    const File file{fs::last_write_time(path, gone), 1.0 * fs::file_size(path, gone), path};
    if (gone) continue;
    total += file.size;
    space += file.size;
    files.push_back(file);
  }
  std::ranges::sort(files, {}, &File::used);

  // What was used just now is likely to be another part of the same data set.
  constexpr std::chrono::hours recently{1};
  const bool fits = needed <= fs::space(pack_folder()).available;
  for (const File& file : files) {
    const auto age = fs::file_time_type::clock::now() - file.used;
    const bool stale = age > (file.path.has_extension() ? longest_unused : oldest_draft);
    const bool in_the_way = total > share_of_disk * space && (age > recently || !fits);
    if ((stale || in_the_way) && fs::remove(file.path, gone)) total -= file.size;
  }
}

[[noreturn]] void throw_system_error(int code) {
  throw std::system_error(code, std::generic_category());
}

/// Maps an open file for writing, or zeroed memory if `descriptor` is -1.
std::shared_ptr<void> map_writable(int descriptor, std::size_t size) {
  const int kind = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, kind, descriptor, 0);
  if (address == MAP_FAILED) throw_system_error(errno);
  return {address, [size](void* mapped) { munmap(mapped, size); }};
}

/// Creates a file that only this user can read, and gives its name to `draft`.
std::shared_ptr<void> map_draft(const Preprocessing& preprocessing, std::size_t size,
                                fs::path& draft) {
  if (fs::create_directories(pack_folder())) fs::permissions(pack_folder(), fs::perms::owner_all);
  make_room(size);
  std::string name = pack_folder() / (family(preprocessing) + "XXXXXX");
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) throw_system_error(errno);
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &descriptor, [](const int* open_file) { close(*open_file); });
  draft = name;
  // Reserved now, since a disk that fills under a mapping would kill the process.
  if (const int code = posix_fallocate(descriptor, 0, static_cast<off_t>(size)); code != 0) {
    throw_system_error(code);
  }
  return map_writable(descriptor, size);
}

std::shared_ptr<void> allocate(const Preprocessing& preprocessing, std::size_t count,
                               const Monitor& monitor, fs::path& draft) {
  const std::size_t size = count * Pack::bytes_per_image(preprocessing.shape);
  try {
    return map_draft(preprocessing, size, draft);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(std::exchange(draft, {}), ignored);
    const std::string trouble = fmt::format(
        "{}: cannot hold {} MB of decoded images ({}). Set COSEN_CACHE to a folder that can.",
        pack_folder().string(), size / 1'000'000 + 1, error.code().message());
    const std::size_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (size > memory / 2) throw Error(trouble);
    monitor.warn(trouble + " This run keeps them in memory.");
    return map_writable(-1, size);
  }
}

template <std::size_t Count>
std::uint64_t hash(const void* bytes, std::size_t size,
                   const std::array<std::int64_t, Count>& facts) {
  return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(facts.data(), sizeof facts));
}

}  // namespace

std::uint64_t fingerprint(const ImageSource& source) {
  if (const auto* raw = std::get_if<RawImage>(&source.content)) {
    const Shape shape = raw->shape;
    return hash<4>(raw->pixels.get(), shape.size() * bytes_per_value(raw->type),
                   {shape.height, shape.width, shape.channels, static_cast<int>(raw->type)});
  }
  // The time of the last change of status moves even if a tool puts the modification time back.
  std::error_code unnamed;
  const fs::path path = fs::absolute(std::get<fs::path>(source.content), unnamed);
  struct stat file{};
  stat(path.c_str(), &file);  // A file that is missing fails later, when it is decoded.
  const std::string& name = path.native();
  return hash<6>(name.data(), name.size(),
                 {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec,
                  file.st_mtim.tv_nsec, file.st_ctim.tv_sec, file.st_ctim.tv_nsec});
}

std::span<std::uint8_t> Pack::pixels(std::size_t slot) const {
  auto* images = static_cast<std::uint8_t*>(memory_.get()) + count_ * sizeof(Record);
  return {images + slot * image_size_, image_size_};
}

std::uint64_t Pack::checksum(std::size_t slot) const {
  const Record& record = records()[slot];
  return hash<3>(pixels(slot).data(), image_size_,
                 {static_cast<std::int64_t>(record.fingerprint), record.original_size.width,
                  record.original_size.height});
}

void Pack::seal(std::size_t slot, std::uint64_t source_fingerprint,
                PictureSize original_size) const {
  records()[slot] = {source_fingerprint, 0, original_size};
  records()[slot].checksum = checksum(slot);
}

bool Pack::is_intact(std::size_t slot) const { return records()[slot].checksum == checksum(slot); }

void StoredPack::mark_used() const {
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
}

std::vector<StoredPack> stored_packs(const Preprocessing& preprocessing) {
  std::vector<StoredPack> packs;
  for (const fs::path& path : files_starting_with(family(preprocessing))) {
    if (path.extension() != published_extension) continue;
    try {
      const auto file = std::make_shared<MappedFile>(path);
      const std::size_t count = file->bytes().size() / Pack::bytes_per_image(preprocessing.shape);
      packs.push_back(
          {path, {{file, const_cast<char*>(file->bytes().data())}, count, preprocessing.shape}});
    } catch (const Error&) {
      continue;  // Another run has just removed it.
    }
  }
  return packs;
}

NewPack::NewPack(const Preprocessing& preprocessing, std::size_t count, const Monitor& monitor)
    : pack_(allocate(preprocessing, count, monitor, draft_), count, preprocessing.shape) {}

NewPack::~NewPack() {
  std::error_code published;
  fs::remove(draft_, published);
}

void NewPack::publish() const {
  std::error_code only_in_memory;
  fs::rename(draft_, fs::path(draft_).replace_extension(published_extension), only_in_memory);
}

}  // namespace cosen
