#pragma once

#include <map>
#include <string>

namespace cosen {

/// The files of the `templates` folder by name, as the build embedded them.
std::map<std::string, std::string> report_templates();

}  // namespace cosen
