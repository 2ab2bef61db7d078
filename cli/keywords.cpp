#include "keywords.h"

#include <CLI/CLI.hpp>

#include "cosen/error.h"

namespace cosen::cli {
namespace {

Keyword::Kind kind_of(const CLI::Option& option) {
  using enum Keyword::Kind;
  if (option.get_expected_max() == 0) return toggle;
  if (option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll) return repeated_text;
  const std::string type = option.get_type_name();
  if (type.starts_with("INT") || type.starts_with("UINT")) return whole_number;
  return type.starts_with("FLOAT") ? number : text;
}

}  // namespace

std::vector<Keyword> list_keywords(const AddFlags& add) {
  CLI::App command;
  command.set_help_flag();
  add(command);
  std::vector<Keyword> keywords;
  for (const CLI::Option* option : command.get_options()) {
    keywords.push_back({option->get_lnames(), kind_of(*option), option->get_option_text(),
                        option->get_description()});
  }
  return keywords;
}

void apply_settings(const AddFlags& add, const Settings& settings) {
  CLI::App command;
  add(command);
  try {
    // Values go straight to their options, so that none can be mistaken for a flag.
    for (const auto& [name, value] : settings) {
      CLI::Option& option = *command.get_option("--" + name);
      const bool toggle = kind_of(option) == Keyword::Kind::toggle;
      option.add_result(toggle ? option.get_flag_value(name, {}) : value);
    }
    command.parse(std::vector<std::string>());
  } catch (const CLI::Error& error) {
    throw Error(error.what());
  }
}

}  // namespace cosen::cli
