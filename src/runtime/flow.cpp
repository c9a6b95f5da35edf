#include "runtime/flow.h"

#include "runtime/nic.h"

namespace softdpa::runtime {
namespace {

doca::Flow* current_flow = nullptr;

}  // namespace

void start_flow(const doca::FlowConfig& config) {
  if (current_flow != nullptr)
    fail(Status::bad_state, "it was called before, with no doca_flow_destroy");
  current_flow = new doca::Flow(nic(), config);
}

doca::Flow& flow() {
  if (current_flow == nullptr) fail(Status::bad_state, "doca_flow_init must come first");
  return *current_flow;
}

void end_flow() {
  delete &flow();
  current_flow = nullptr;
}

}  // namespace softdpa::runtime
