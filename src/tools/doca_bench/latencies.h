#pragma once

#include <array>
#include <vector>

#include "workload.h"

namespace softdpa::doca_bench {

/// The times that jobs took, in nanoseconds, in memory that does not grow with their number.
class Latencies {
 public:
  static constexpr size_t bucket_count = 100;

  explicit Latencies(const Workload& workload);

  void add(u64 time);
  void merge(const Latencies& other);

  /// These need at least one time.
  u64 least() const { return least_; }
  u64 most() const { return most_; }
  u64 mean() const { return sum_ / count_; }
  /// Within 1 %.
  u64 percentile(double percent) const;

  /// Those of --latency-bucket-range, with one before for shorter times and one after for longer.
  const std::array<u64, bucket_count + 2>& buckets() const { return buckets_; }

 private:
  u64 bucket_start_;
  u64 bucket_width_;
  u64 count_ = 0;
  u64 sum_ = 0;
  u64 least_ = ~u64{0};
  u64 most_ = 0;
  std::vector<u64> bins_;  ///< By exponent and leading bits, as a float is.
  std::array<u64, bucket_count + 2> buckets_{};
};

}  // namespace softdpa::doca_bench
