#include "dpa/local_queue.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply event_get(Activation& caller) {
  store_result(caller, caller.argument(1), object<Counter>(caller)->value());
  return {.only_looked = true};
}

Reply event_set(Activation& caller) {
  object<Counter>(caller)->set(caller.argument(1));
  return {};
}

Reply event_add(Activation& caller) {
  object<Counter>(caller)->add(caller.argument(1));
  return {};
}

Reply event_wait_greater(Activation& caller) {
  const Block block{object<Counter>(caller),
                    {Condition::Relation::greater, caller.argument(1), caller.argument(2)}};
  if (block.condition.holds(block.counter->value())) return {.only_looked = true};
  return {.value = caller.argument(0), .block = block};
}

template <Condition::Relation relation>
Reply event_post_wait(Activation& caller) {
  const Block wait{object<Counter>(caller, 1), {relation, caller.argument(2)}};
  resource<AsyncOps>(caller)->queue->post({.wait = wait}, true);
  return {};
}

}  // namespace

ServiceTable sync_event_services() {
  return {
      {"doca_dpa_dev_sync_event_get", event_get},
      {"doca_dpa_dev_sync_event_post_wait_gt", event_post_wait<Condition::Relation::greater>},
      {"doca_dpa_dev_sync_event_post_wait_ne", event_post_wait<Condition::Relation::unequal>},
      {"doca_dpa_dev_sync_event_update_add", event_add},
      {"doca_dpa_dev_sync_event_update_set", event_set},
      {"doca_dpa_dev_sync_event_wait_gt", event_wait_greater},
  };
}

}  // namespace softdpa::dpa
