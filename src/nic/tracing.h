// The NIC's events on the timeline. Call these only if trace::is_on().
#pragma once

#include "nic/formats.h"
#include "roce/packet.h"
#include "trace/recording.h"

namespace softdpa::nic {

class QpContext;
struct Work;

[[gnu::cold, gnu::noinline]] void trace_post(const QpContext& qp, const Work& work);
/// The requester has just taken the work.
[[gnu::cold, gnu::noinline]] void trace_departure(const QpContext& qp, const Work& work);
/// Records only the last packet of a request.
[[gnu::cold, gnu::noinline]] trace::EventId trace_arrival(const QpContext& qp,
                                                          const roce::Packet& packet);
[[gnu::cold, gnu::noinline]] trace::EventId trace_completion(const Cqe& entry);
/// The host or device code has taken it from its queue.
[[gnu::cold, gnu::noinline]] void trace_read(const Cqe& entry);

}  // namespace softdpa::nic
