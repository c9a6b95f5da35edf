#include <doca_ctx.h>

#include "doca/dpa/context.h"
#include "doca/progress/context.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_ctx_start(doca_ctx* ctx) {
  return guarded([&] { return live(ctx).start(); });
}

doca_error_t doca_ctx_stop(doca_ctx* ctx) {
  return guarded([&] { return live(ctx).stop(); });
}

doca_error_t doca_ctx_set_datapath_on_dpa(doca_ctx* ctx, doca_dpa* dpa_dev) {
  return guarded([&] { live(ctx).move_to_dpa(live(dpa_dev)); });
}

doca_error_t doca_ctx_set_user_data(doca_ctx* ctx, doca_data user_data) {
  return guarded([&] { live(ctx).user_data = user_data; });
}

doca_error_t doca_ctx_get_user_data(const doca_ctx* ctx, doca_data* user_data) {
  return guarded([&] { required(user_data) = live(ctx).user_data; });
}

doca_error_t doca_ctx_set_state_changed_cb(doca_ctx* ctx, doca_ctx_state_changed_callback_t cb) {
  return guarded([&] { live(ctx).on_state_change = cb; });
}

doca_error_t doca_ctx_get_state(const doca_ctx* ctx, doca_ctx_states* state) {
  return guarded([&] { required(state) = live(ctx).state(); });
}

doca_error_t doca_ctx_get_num_inflight_tasks(const doca_ctx* ctx, size_t* num_inflight_tasks) {
  return guarded([&] { required(num_inflight_tasks) = live(ctx).tasks_in_flight(); });
}

void doca_ctx_flush_tasks(doca_ctx* ctx) {
  guarded([&] {
    if (live(ctx).tasks_in_flight() != 0) live(ctx).flush();
  });
}
