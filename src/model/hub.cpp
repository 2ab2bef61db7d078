#include "model/hub.h"

#include <curl/curl.h>
#include <glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "core/fail.h"
#include "core/files.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_name = "model.safetensors";
/// Seconds without a byte after which a download is given up: enough for a mirror to wake.
constexpr long default_timeout = 30;
/// libcurl ignores a timeout whose milliseconds do not fit in an int.
constexpr double longest_timeout = 1e6;

/// An environment variable. An empty one counts as unset.
std::optional<std::string> setting(const char* name) {
  const char* value = g_getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

bool offline() {
  const std::string value = setting("HF_HUB_OFFLINE").value_or("");
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"}, [&](const char* yes) {
    return g_ascii_strcasecmp(value.c_str(), yes) == 0;
  });
}

long timeout_seconds() {
  const std::string text = setting("HF_HUB_DOWNLOAD_TIMEOUT").value_or("");
  const double seconds = std::min(g_ascii_strtod(text.c_str(), nullptr), longest_timeout);
  return seconds > 0 ? std::lround(std::ceil(seconds)) : default_timeout;
}

std::string address_of(const HubFile& file) {
  std::string endpoint = setting("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return fmt::format("{}/{}/resolve/main/{}", endpoint, file.repository, file_name);
}

/// Where huggingface_hub keeps the file, which it names by its sum.
fs::path place_in_hub_cache(const HubFile& file) {
  const fs::path home =
      setting("HF_HOME").value_or(fs::path(g_get_user_cache_dir()) / "huggingface");
  const fs::path cache = setting("HF_HUB_CACHE").value_or(home / "hub");
  const fs::path repository = file.repository;
  return cache /
         fmt::format("models--{}--{}", repository.parent_path().string(),
                     repository.filename().string()) /
         "blobs" / file.sha256;
}

std::string sha256(std::string_view bytes) {
  g_autofree char* digits = g_compute_checksum_for_data(
      G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()), bytes.size());
  return digits;
}

bool holds(const fs::path& path, const HubFile& file) {
  try {
    return sha256(MappedFile(path).bytes()) == file.sha256;
  } catch (const Error&) {
    return false;
  }
}

/// What libcurl's callbacks share.
struct Transfer {
  const HubFile& file;
  const Monitor& monitor;
  std::string body;
  /// What the monitor threw, which must not pass through C code.
  std::exception_ptr interruption;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* transfer) {
  if (count > transfer->file.size - transfer->body.size()) return 0;
  transfer->body.append(bytes, count);
  return count;
}

int report_progress(Transfer* transfer, curl_off_t /*claimed*/, curl_off_t /*received*/,
                    curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  try {
    transfer->monitor.progress("Downloading weights", static_cast<double>(transfer->body.size()) /
                                                          static_cast<double>(transfer->file.size));
    return 0;
  } catch (...) {
    transfer->interruption = std::current_exception();
    return 1;
  }
}

/// Applies the settings that libcurl does not read by itself, as it does those for proxies.
void apply_environment(CURL* curl) {
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, timeout_seconds());
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, timeout_seconds());
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  if (const auto token = setting("HF_TOKEN")) {
    // libcurl keeps credentials from any other host that a redirect leads to.
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token->c_str());
  }
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const auto bundle = setting(name)) curl_easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
  }
  if (const auto folder = setting("SSL_CERT_DIR")) {
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder->c_str());
  }
}

[[noreturn]] void fail_download(const HubFile& file, std::string_view cause) {
  fail(
      "{}: cannot be downloaded: {}. Fetch it another way and pass --weights FILE, or train from "
      "scratch with --weights none.",
      address_of(file), cause);
}

/// The checked bytes. They stay in memory, where training needs them anyway, so that a stopped
/// download leaves nothing behind.
std::string download(const HubFile& file, const Monitor& monitor) {
  Transfer transfer{file, monitor};
  transfer.body.reserve(file.size);
  std::array<char, CURL_ERROR_SIZE> detail{};

  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL, address_of(file).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "cosen/" COSEN_VERSION);
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, report_progress);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  apply_environment(curl.get());
  const CURLcode result = curl_easy_perform(curl.get());

  if (transfer.interruption) std::rethrow_exception(transfer.interruption);
  if (result == CURLE_WRITE_ERROR) {
    fail_download(file, fmt::format("the server sent more than the file's {} bytes", file.size));
  }
  if (result != CURLE_OK) {
    fail_download(file, detail[0] == '\0' ? curl_easy_strerror(result) : detail.data());
  }
  if (const std::string sum = sha256(transfer.body); sum != file.sha256) {
    fail_download(file, fmt::format("the {} bytes that arrived have the SHA-256 sum {}, not {}",
                                    transfer.body.size(), sum, file.sha256));
  }
  return std::move(transfer.body);
}

}  // namespace

fs::path fetch(const HubFile& file, const Monitor& monitor) {
  fs::path cached = cache_folder() / "pretrained" / file.repository / file_name;
  for (const fs::path& copy : {cached, place_in_hub_cache(file)}) {
    if (holds(copy, file)) return copy;
  }
  if (offline()) fail_download(file, "HF_HUB_OFFLINE is set, and no copy is cached");

  std::error_code problem;
  fs::create_directories(cached.parent_path(), problem);
  if (problem) {
    fail("{}: {}. Set COSEN_CACHE to a folder that can be written.", cached.parent_path().string(),
         problem.message());
  }
  monitor.note(fmt::format("Downloading {} ({:.0f} MB), once.", file.repository, file.size / 1e6));
  write_atomically(cached, download(file, monitor));
  return cached;
}

}  // namespace cosen
