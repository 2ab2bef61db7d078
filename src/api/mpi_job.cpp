#include "cosen/mpi_job.h"

#include <cstdlib>
#include <string_view>

#include "train/ranks.h"

namespace cosen {

MpiJob::MpiJob() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size && size != std::string_view("1")) ranks_ = join_mpi_ranks();
}

MpiJob::~MpiJob() = default;

bool MpiJob::is_first() const { return ranks().is_first(); }

Ranks& MpiJob::ranks() const { return ranks_ ? *ranks_ : alone(); }

}  // namespace cosen
