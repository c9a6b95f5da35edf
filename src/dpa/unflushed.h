#pragma once

#include <fmt/core.h>

#include "base/finding.h"

namespace softdpa::dpa {

/// For a queue that ends with `count` requests which it was never told to start.
inline Finding unflushed_finding(std::string_view queue, u64 count, const HostCall& made) {
  Finding finding{
      Rule::unflushed_post,
      fmt::format("{} posted to the {} queue never started",
                  count == 1 ? "1 request" : fmt::format("{} requests", count), queue),
      {},
      "give the last post DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH or, with Verbs, commit after it"};
  return finding.add("queue made", made).add("ended", current_host_call());
}

}  // namespace softdpa::dpa
