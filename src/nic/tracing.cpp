#include "nic/tracing.h"

#include "nic/qp_context.h"
#include "trace/strand.h"

namespace softdpa::nic {
namespace {

std::string track_of_qp(u32 number) {
  return fmt::format("NIC: QP {:#x}", number);
}

trace::Event event_of_entry(trace::Kind kind, const Cqe& entry) {
  return {.values = {entry.wqe_counter, entry.length, entry.is_request()},
          .subject = entry.qp(),
          .kind = kind};
}

std::string_view name_of_arrival(roce::Operation operation) {
  if (operation == roce::Operation::send) return "send arrives";
  if (operation == roce::Operation::write) return "write arrives";
  return operation == roce::Operation::read ? "read arrives" : "atomic arrives";
}

}  // namespace

void trace_post(const QpContext& qp, const Work& work) {
  trace::Strand::current().record(fmt::format("post {}", name_of(work.opcode)),
                                  {.values = {work.counter, work.request.length},
                                   .subject = qp.number,
                                   .kind = trace::Kind::post});
}

// Both ends know a request by the number of its last packet. A read has only one, and takes the
// numbers of its responses.
void trace_departure(const QpContext& qp, const Work& work) {
  const roce::Request& request = work.request;
  const u32 back = request.operation == roce::Operation::read
                       ? roce::packets_for(request.length, qp.connection().log_mtu)
                       : 1;
  const u64 peer = qp.config.service == roce::Service::ud ? request.address : qp.attributes.peer_qp;
  trace::mark(track_of_qp(qp.number), name_of(work.opcode),
              {.values = {work.counter, peer, (qp.sender.next_psn() - back) & roce::psn_mask},
               .subject = qp.number,
               .kind = trace::Kind::departure});
}

trace::EventId trace_arrival(const QpContext& qp, const roce::Packet& packet) {
  if (!packet.meaning().last) return 0;
  const u32 last = packet.psn + roce::packets_for(packet.length, qp.connection().log_mtu) - 1;
  return trace::mark(track_of_qp(qp.number), name_of_arrival(packet.meaning().operation),
                     {.values = {0, packet.source_qp, last & roce::psn_mask},
                      .subject = qp.number,
                      .kind = trace::Kind::arrival});
}

trace::EventId trace_completion(const Cqe& entry) {
  std::string name = entry.is_request() ? "send completion" : "receive completion";
  if (entry.failed()) name += fmt::format(": {}", name_of(entry.syndrome()));
  trace::Event event = event_of_entry(trace::Kind::completion, entry);
  if (!entry.is_request()) event.cause = trace::given_cause();
  return trace::mark(track_of_qp(entry.qp()), name, event);
}

void trace_read(const Cqe& entry) {
  trace::Strand::current().record("completion read", event_of_entry(trace::Kind::read, entry));
}

}  // namespace softdpa::nic
