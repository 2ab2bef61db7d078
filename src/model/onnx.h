/// A classifier as an ONNX model. docs/export.md defines its input, outputs and metadata.
#pragma once

#include <string>

#include "model/classifier.h"

namespace cosen {

/// The bytes of the file. The same classifier always gives the same ones.
std::string to_onnx(const Classifier& classifier);

}  // namespace cosen
