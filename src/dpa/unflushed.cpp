#include "dpa/unflushed.h"

#include <fmt/core.h>

#include "dpa/activation.h"

namespace softdpa::dpa {

void Unflushed::note_poster(const Activation& poster) {
  if (return_address_.load(std::memory_order_relaxed) == 0) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    process_ = poster.shared_process();
  }
  return_address_.store(poster.return_address(), std::memory_order_relaxed);
}

Finding Unflushed::finding(u64 count) {
  Finding found{
      Rule::unflushed_post,
      fmt::format("{} posted to the {} queue never started",
                  count == 1 ? "1 request" : fmt::format("{} requests", count), queue_),
      {},
      "give the last post DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH or, with Verbs, commit after it"};
  found.add("queue made", made_);
  const std::lock_guard lock(mutex_);
  if (const std::shared_ptr<Process> process = process_.lock()) {
    const SourceFrame at =
        process->program().debug_info().source_frames(return_address_ - 1).front();
    found.details.insert(found.details.begin(), {.label = "last post", .frame = at});
  }
  return found.add("counts", fmt::format("{} posted, {} flushed", flushed() + count, flushed()));
}

void Unflushed::look(Survey& survey) {
  const u64 done = flushed();
  const u64 all = posted();
  if (all <= done || !survey.persists(this, Rule::unflushed_post, all)) return;
  if (survey.occasion != Survey::Occasion::asked) reported_ = all;
  survey.raise(finding(all - done));
}

void Unflushed::report_at_end(FindingSink& findings) {
  const u64 count = posted() - flushed();
  if (count != 0 && reported_ != posted())
    findings.raise(finding(count).add("ended", current_host_call()));
  flush();
}

}  // namespace softdpa::dpa
