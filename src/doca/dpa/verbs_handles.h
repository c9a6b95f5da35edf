// Gives Verbs queues with an external datapath to device code.
#pragma once

#include "doca/dpa/completion.h"
#include "doca/verbs/ethernet.h"

namespace softdpa::doca {

/// What a queue pair completes into. It keeps the started completion context alive.
std::shared_ptr<nic::CompletionQueue> completion_queue_of(const DpaCompletion& completion);

/// A queue has one handle. Asking for one on a second DPA context fails with invalid_value.
u64 device_handle(VerbsQp& qp, const Dpa& context);
u64 device_handle(VerbsSrq& srq, const Dpa& context);
u64 device_handle(VerbsEthSq& sq, const Dpa& context);
u64 device_handle(VerbsEthRq& rq, const Dpa& context);

}  // namespace softdpa::doca
