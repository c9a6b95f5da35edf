#include "dpa/sole_user.h"

#include <utility>

#include "dpa/activation.h"

namespace softdpa::dpa {

void SoleUser::note(const Activation& caller, const char* kind) {
  const Job& job = caller.job();
  if (job.role == Role::rpc) return;
  const bool is_thread = job.role == Role::thread;
  const std::tuple<const void*, bool, u32> user{job.function, is_thread,
                                                is_thread ? job.thread_id : job.rank};
  if (!first_) {
    first_ = user;
    first_name_ = caller.name();
    first_origin_ = job.origin;
  } else if (user != first_ && !std::exchange(reported_, true)) {
    Finding finding{
        Rule::shared_handle,
        fmt::format("{} uses the {} handle that {} has used", caller.name(), kind, first_name_),
        {},
        "a handle serves one kernel; give each its own connection and poster"};
    caller.warn(finding.add("first user", first_origin_));
  }
}

}  // namespace softdpa::dpa
