#include "core/fail.h"
#include "core/files.h"
#include "cosen/model.h"
#include "model/model_file.h"
#include "model/onnx.h"

namespace cosen {
namespace {

void require_free(const std::filesystem::path& file, bool overwrite, std::string_view example) {
  std::error_code reported_on_writing;
  const auto status = std::filesystem::symlink_status(file, reported_on_writing);
  if (std::filesystem::exists(status)) {
    if (!std::filesystem::is_regular_file(status)) {
      fail("{} is a folder, link or device. Give --out a file's name, such as {}.", file.string(),
           example);
    }
    if (!overwrite) fail("{} exists. Choose another --out, or add --overwrite.", file.string());
  }
}

}  // namespace

void Model::save(const std::filesystem::path& file, bool overwrite) const {
  require_free(file, overwrite, model_file_name);
  save_classifier(*classifier_, file);
}

void Model::export_onnx(const std::filesystem::path& file, bool overwrite) const {
  require_free(file, overwrite, "model.onnx");
  write_atomically(file, to_onnx(*classifier_));
}

}  // namespace cosen
