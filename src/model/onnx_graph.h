/// Writes an ONNX model node by node, and keeps protobuf's headers away from the code that uses it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/matrix.h"
#include "nn/weights.h"

namespace onnx {
class ModelProto;
}

namespace cosen {

/// A graph of operator set 13, which runtimes have read since 2020.
class OnnxGraph {
 public:
  /// The name by which nodes refer to a tensor.
  using Value = std::string;

  /// With the numbers that ONNX gives them.
  enum class Type { float32 = 1, uint8 = 2, int64 = 7, boolean = 9 };

  struct Attribute {
    const char* name;
    std::variant<std::int64_t, float, const char*, Dimensions> value;
  };

  /// The input, or an output.
  struct Port {
    std::string name;
    Type type;
    /// Those of one image. The batch, of any size, comes before them.
    Dimensions dimensions;
  };

  explicit OnnxGraph(const std::string& name);
  ~OnnxGraph();

  Value input(const Port& port);
  void output(const Port& port, const Value& value);
  void annotate(const std::string& key, const std::string& text);

  /// Starts the names of the values that follow, so that a viewer shows what they belong to.
  void section(std::string name) { section_ = std::move(name); }

  Value floats(std::span<const float> values, const Dimensions& dimensions);
  Value scalar(float value) { return floats({&value, 1}, {}); }
  Value table(const Rows& rows);
  Value integers(const std::vector<std::int64_t>& values);

  /// Applies one of ONNX's operators, and gives its result.
  Value node(const std::string& operation, const std::vector<Value>& inputs,
             std::initializer_list<Attribute> attributes = {});

  /// The bytes of the file. Fails beyond the 2 GB that one can hold.
  std::string serialise() const;

 private:
  Value new_name(std::string_view kind);
  Value constant(Type type, const Dimensions& dimensions, std::span<const std::byte> bytes);

  std::unique_ptr<onnx::ModelProto> model_;
  std::string section_;
  int names_ = 0;
};

}  // namespace cosen
