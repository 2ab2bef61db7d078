/// `Ranks` on MPI. An error in any call ends the whole job, which is MPI's default.
#include "core/fail.h"
#include "train/ranks.h"

#ifdef COSEN_WITH_MPI

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <exception>
#include <numeric>
#include <thread>

#include "core/parallel.h"
#include "core/resources.h"

namespace cosen {
namespace {

/// Most errors befall all ranks alike. The others hold theirs back this long, in which the first
/// rank reports it and so ends the job.
constexpr std::chrono::seconds time_for_the_first{3};

/// MPI counts in `int`.
constexpr std::size_t longest_message = std::size_t{1} << 30U;

/// Small tensors travel together, since every message costs a round of the network.
constexpr std::size_t floats_in_a_parcel = 65'536;

/// Tensors that are summed in one message. Open MPI would sum in place along a tree, whose root
/// carries log N times the traffic. Between two buffers, it gives each rank a part to sum.
struct Parcel {
  std::vector<float> own;
  std::vector<float> sums;
  std::vector<std::span<float>> destinations;

  /// Leaves it empty, with its memory kept for the next step.
  void deliver() {
    const float* next = sums.data();
    for (const std::span<float> destination : destinations) {
      std::copy_n(next, destination.size(), destination.begin());
      next += destination.size();
    }
    own.clear();
    destinations.clear();
  }
};

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    share_the_cores();
  }

  /// A rank that fails must not wait for the others: its exit is what stops them.
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) {
      MPI_Finalize();
    } else if (rank_ != 0) {
      std::this_thread::sleep_for(time_for_the_first);
    }
  }

  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  int count() const override { return count_; }
  int rank() const override { return rank_; }
  int on_this_machine() const override { return on_this_machine_; }
  int threads() const override { return threads_; }

  void start_sum(std::span<float> values) override {
    if (requests_.size() == parcels_.size()) parcels_.emplace_back();
    Parcel& parcel = parcels_[requests_.size()];
    parcel.own.insert(parcel.own.end(), values.begin(), values.end());
    parcel.destinations.push_back(values);
    if (parcel.own.size() >= floats_in_a_parcel) send_parcel();
    // Earlier sums move on only within a call of MPI.
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  }

  void finish_sums() override {
    if (requests_.size() < parcels_.size() && !parcels_[requests_.size()].own.empty())
      send_parcel();
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    for (Parcel& parcel : parcels_) parcel.deliver();
    requests_.clear();
  }

  double least(double value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    return value;
  }

  void broadcast(std::string& bytes) override {
    std::uint64_t size = bytes.size();
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    bytes.resize(size);
    for (std::size_t sent = 0; sent < size; sent += longest_message) {
      const auto length = static_cast<int>(std::min(size - sent, longest_message));
      MPI_Bcast(&bytes[sent], length, MPI_BYTE, 0, MPI_COMM_WORLD);
    }
  }

  Rows gather(Rows own) override {
    // A rank without rows does not know their width.
    const auto columns = static_cast<int>(most(static_cast<double>(own.cols())));
    if (columns == 0) return own;
    const auto rows = static_cast<int>(own.rows());
    std::vector<int> counts(count_);
    MPI_Allgather(&rows, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(count_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);

    Rows all(starts.back() + counts.back(), columns);
    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(columns, MPI_FLOAT, &row);
    MPI_Type_commit(&row);
    MPI_Allgatherv(own.data(), rows, row, all.data(), counts.data(), starts.data(), row,
                   MPI_COMM_WORLD);
    MPI_Type_free(&row);
    return all;
  }

 private:
  void send_parcel() {
    Parcel& parcel = parcels_[requests_.size()];
    parcel.sums.resize(parcel.own.size());
    MPI_Iallreduce(parcel.own.data(), parcel.sums.data(), static_cast<int>(parcel.own.size()),
                   MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, &requests_.emplace_back());
  }

  /// The ranks of a machine divide the cores that any of them may use. Shares of a batch are equal,
  /// so no rank gains from more threads than another has.
  void share_the_cores() {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &on_this_machine_);
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
    MPI_Comm_free(&machine);
    const auto usable = static_cast<int>(std::min<double>(CPU_COUNT(&cores), core_quota()));
    threads_ = static_cast<int>(least(std::clamp(usable / on_this_machine_, 1, thread_count())));
  }

  int rank_ = 0;
  int count_ = 1;
  int on_this_machine_ = 1;
  int threads_ = 1;
  /// One for each parcel of this step that has been sent. The next parcel is being filled.
  std::vector<MPI_Request> requests_;
  std::deque<Parcel> parcels_;
};

}  // namespace

std::unique_ptr<Ranks> join_mpi_ranks() { return std::make_unique<MpiRanks>(); }

}  // namespace cosen

#else

std::unique_ptr<cosen::Ranks> cosen::join_mpi_ranks() {
  fail("This cosen was built without MPI. Start it without mpirun, or build with -DCOSEN_MPI=ON.");
}

#endif
