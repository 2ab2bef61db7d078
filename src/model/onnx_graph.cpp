#include "model/onnx_graph.h"

#include <onnx/onnx_pb.h>

#include <bit>
#include <limits>

#include "core/fail.h"

namespace cosen {
namespace {

constexpr int operator_set = 13;
/// The version of the file format that came with that set.
constexpr int format_version = 7;

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian");

void declare(const OnnxGraph::Port& port, onnx::ValueInfoProto& declaration) {
  declaration.set_name(port.name);
  auto& tensor = *declaration.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(port.type));
  auto& shape = *tensor.mutable_shape();
  shape.add_dim()->set_dim_param("batch");
  for (const std::int64_t size : port.dimensions) shape.add_dim()->set_dim_value(size);
}

void store(const OnnxGraph::Attribute& attribute, onnx::AttributeProto& stored) {
  stored.set_name(attribute.name);
  stored.set_type(std::visit(Match{[&](std::int64_t integer) {
                                     stored.set_i(integer);
                                     return onnx::AttributeProto::INT;
                                   },
                                   [&](float number) {
                                     stored.set_f(number);
                                     return onnx::AttributeProto::FLOAT;
                                   },
                                   [&](const char* text) {
                                     stored.set_s(text);
                                     return onnx::AttributeProto::STRING;
                                   },
                                   [&](const Dimensions& integers) {
                                     stored.mutable_ints()->Add(integers.begin(), integers.end());
                                     return onnx::AttributeProto::INTS;
                                   }},
                             attribute.value));
}

}  // namespace

OnnxGraph::OnnxGraph(const std::string& name) : model_(std::make_unique<onnx::ModelProto>()) {
  model_->set_ir_version(format_version);
  model_->add_opset_import()->set_version(operator_set);
  model_->set_producer_name("cosen");
  model_->set_producer_version(COSEN_VERSION);
  model_->mutable_graph()->set_name(name);
}

OnnxGraph::~OnnxGraph() = default;

OnnxGraph::Value OnnxGraph::input(const Port& port) {
  declare(port, *model_->mutable_graph()->add_input());
  return port.name;
}

void OnnxGraph::output(const Port& port, const Value& value) {
  node("Identity", {value});
  model_->mutable_graph()->mutable_node()->rbegin()->set_output(0, port.name);
  declare(port, *model_->mutable_graph()->add_output());
}

void OnnxGraph::annotate(const std::string& key, const std::string& text) {
  auto& entry = *model_->add_metadata_props();
  entry.set_key(key);
  entry.set_value(text);
}

OnnxGraph::Value OnnxGraph::floats(std::span<const float> values, const Dimensions& dimensions) {
  return constant(Type::float32, dimensions, std::as_bytes(values));
}

OnnxGraph::Value OnnxGraph::table(const Rows& rows) {
  return floats({rows.data(), rows.data() + rows.size()}, {rows.rows(), rows.cols()});
}

OnnxGraph::Value OnnxGraph::integers(const std::vector<std::int64_t>& values) {
  return constant(Type::int64, {std::ssize(values)}, std::as_bytes(std::span(values)));
}

OnnxGraph::Value OnnxGraph::node(const std::string& operation, const std::vector<Value>& inputs,
                                 std::initializer_list<Attribute> attributes) {
  auto& added = *model_->mutable_graph()->add_node();
  added.set_name(new_name(operation));
  added.set_op_type(operation);
  for (const Value& value : inputs) added.add_input(value);
  for (const Attribute& attribute : attributes) store(attribute, *added.add_attribute());
  added.add_output(added.name());
  return added.name();
}

std::string OnnxGraph::serialise() const {
  if (const std::size_t size = model_->ByteSizeLong(); size > std::numeric_limits<int>::max()) {
    fail("The model takes {} MB, and an ONNX file holds 2 GB. Train a smaller --model.",
         size >> 20U);
  }
  return model_->SerializeAsString();
}

OnnxGraph::Value OnnxGraph::new_name(std::string_view kind) {
  return fmt::format("{}/{}_{}", section_, kind, names_++);
}

OnnxGraph::Value OnnxGraph::constant(Type type, const Dimensions& dimensions,
                                     std::span<const std::byte> bytes) {
  auto& tensor = *model_->mutable_graph()->add_initializer();
  tensor.set_name(new_name("constant"));
  tensor.set_data_type(static_cast<int>(type));
  tensor.mutable_dims()->Add(dimensions.begin(), dimensions.end());
  tensor.set_raw_data(bytes.data(), bytes.size());
  return tensor.name();
}

}  // namespace cosen
