// A run as one rank of a launcher's job, whose ranks end with one summary. The work is done by
// libexec/softdpa-job, so that nothing else needs PMIx.
#pragma once

#include "check/summary.h"
#include "options.h"

namespace softdpa::tool {

/// Nothing if there is no job, or if some of its ranks may not run under softdpa. It marks the
/// environment, so that runs inside this one do not take themselves for the rank.
std::optional<u64> claim_rank(const Options& options);

/// For a rank whose command ended with `status`. False if its summary is not part of the job's.
bool hand_in(const check::Summary& summary, int status);

}  // namespace softdpa::tool
