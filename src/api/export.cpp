#include "core/fail.h"
#include "core/files.h"
#include "cosen/model.h"
#include "model/onnx.h"

namespace cosen {

void Model::export_onnx(const std::filesystem::path& file, bool overwrite) const {
  std::error_code reported_on_writing;
  const auto status = std::filesystem::symlink_status(file, reported_on_writing);
  if (std::filesystem::exists(status)) {
    if (!std::filesystem::is_regular_file(status)) {
      fail("{} is a folder, link or device. Give --out a file's name, such as model.onnx.",
           file.string());
    }
    if (!overwrite) fail("{} exists. Choose another --out, or add --overwrite.", file.string());
  }
  write_atomically(file, to_onnx(*classifier_));
}

}  // namespace cosen
