/// Example images, and where in them the network looked.
#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "report/html/heat_map.h"
#include "report/html/sections.h"
#include "report/wording.h"

namespace cosen {
namespace {

/// With every place on the page taken, pictures of this size come to 2.6 MB of text.
constexpr std::size_t bytes_per_picture = 40'000;

std::string data_address(std::string_view picture) {
  const std::unique_ptr<char, decltype(&g_free)> encoded(
      g_base64_encode(reinterpret_cast<const guchar*>(picture.data()), picture.size()), g_free);
  return fmt::format("data:image/{};base64,{}", picture.starts_with("\x89PNG") ? "png" : "jpeg",
                     encoded.get());
}

Value activation_view(const Example& example) {
  // A single cell covers the whole picture and points at nothing.
  if (example.activation.size() < 2 || example.activation_width <= 0) return false;
  const std::size_t width = example.activation_width;
  const auto range = std::ranges::minmax(example.activation);
  return shades_view(example.activation.size() / width, width, [&](std::size_t y, std::size_t x) {
    const double strength =
        (example.activation[y * width + x] - range.min) / (range.max - range.min);
    return strength * strength;  // Leaves all but the strongest parts of the picture clear.
  });
}

/// The copy of a picture under its activation map refers to the first by `key`.
List keyed(const List& examples, std::string_view prefix) {
  List list = examples;
  for (std::size_t i = 0; i < list.size(); ++i)
    std::get<View>(list[i].content)["key"] = fmt::format("{}{}", prefix, i);
  return list;
}

}  // namespace

List examples_view(std::span<const Example> examples, std::span<const std::string> classes,
                   std::size_t most) {
  List list;
  std::size_t room = most * bytes_per_picture;
  for (const Example& example : examples) {
    if (list.size() == most) break;
    if (example.picture.empty() || example.picture.size() > room) continue;
    room -= example.picture.size();
    list.emplace_back(View{{"file", example.name},
                           {"truth", classes[example.truth]},
                           {"answer", classes[example.answer]},
                           {"confidence", percent(example.confidence)},
                           {"picture", data_address(example.picture)},
                           {"activation", activation_view(example)}});
  }
  return list;
}

Value gallery_section(const Results& results) {
  const auto part = [&](const std::vector<Example>& examples, std::string_view key) {
    const List list = examples_view(examples, results.classes, Exhibits::most_in_gallery);
    return list.empty() ? Value(false) : View{{"examples", keyed(list, key)}};
  };
  const Value mistakes = part(results.exhibits.mistakes, "mistake");
  const Value doubtful = part(results.exhibits.doubtful_labels, "doubtful");
  if (mistakes.is_false() && doubtful.is_false()) return false;
  return View{{"mistakes", mistakes}, {"doubtful", doubtful}};
}

}  // namespace cosen
