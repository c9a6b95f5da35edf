#include "latencies.h"

#include <bit>
#include <cmath>
#include <functional>

namespace softdpa::doca_bench {
namespace {

constexpr u64 fraction_bits = 7;
constexpr u64 bins_per_octave = 1 << fraction_bits;

size_t bin_of(u64 time) {
  const u64 shift = std::bit_width(time >> (fraction_bits + 1));
  return shift * bins_per_octave + (time >> shift);
}

u64 start_of_bin(size_t bin) {
  const u64 shift = std::max<u64>(bin / bins_per_octave, 1) - 1;
  return (bin - shift * bins_per_octave) << shift;
}

}  // namespace

Latencies::Latencies(const Workload& workload)
    : bucket_start_(workload.bucket_start_ns),
      bucket_width_(workload.bucket_width_ns),
      bins_(bin_of(~u64{0}) + 1) {}

void Latencies::add(u64 time) {
  ++count_;
  sum_ += time;
  least_ = std::min(least_, time);
  most_ = std::max(most_, time);
  ++bins_[bin_of(time)];
  ++buckets_[time < bucket_start_
                 ? 0
                 : 1 + std::min<u64>((time - bucket_start_) / bucket_width_, bucket_count)];
}

void Latencies::merge(const Latencies& other) {
  count_ += other.count_;
  sum_ += other.sum_;
  least_ = std::min(least_, other.least_);
  most_ = std::max(most_, other.most_);
  std::ranges::transform(bins_, other.bins_, bins_.begin(), std::plus());
  std::ranges::transform(buckets_, other.buckets_, buckets_.begin(), std::plus());
}

u64 Latencies::percentile(double percent) const {
  const auto rank = static_cast<u64>(std::ceil(static_cast<double>(count_) * percent / 100));
  size_t bin = 0;
  for (u64 seen = bins_[0]; seen < rank;) seen += bins_[++bin];
  return std::clamp(start_of_bin(bin), least_, most_);
}

}  // namespace softdpa::doca_bench
