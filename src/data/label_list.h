#pragma once

#include <filesystem>

#include "cosen/data_options.h"
#include "cosen/monitor.h"
#include "data/sample.h"

namespace cosen {

/// The images that a CSV or TSV file lists, with their labels and any groups and parts.
Listing read_label_list(const std::filesystem::path& path, const DataOptions& options,
                        const Monitor& monitor);

}  // namespace cosen
