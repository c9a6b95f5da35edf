#include <doca_graph.h>

#include "doca/progress/graph.h"
#include "runtime/doca_guard.h"
#include "runtime/environment.h"

using namespace softdpa;

doca_error_t doca_graph_create(doca_pe* pe, doca_graph** graph) {
  return guarded([&] {
    auto& created = required(graph);
    created = new doca::Graph(live(pe), runtime::findings());
  });
}

doca_error_t doca_graph_set_conf(doca_graph* graph, doca_graph_completion_cb_t graph_completion_cb,
                                 doca_graph_completion_cb_t graph_error_cb,
                                 uint32_t num_instances) {
  return guarded(
      [&] { live(graph).configure(graph_completion_cb, graph_error_cb, num_instances); });
}

doca_error_t doca_graph_set_user_data(doca_graph* graph, doca_data user_data) {
  return guarded([&] { live(graph).user_data = user_data; });
}

doca_error_t doca_graph_get_user_data(const doca_graph* graph, doca_data* user_data) {
  return guarded([&] { required(user_data) = live(graph).user_data; });
}

doca_error_t doca_graph_node_create_from_ctx(doca_graph* graph, const doca_ctx* ctx,
                                             doca_graph_node** node) {
  return guarded([&] {
    auto& created = required(node);
    created = &live(graph).add_node({.context = &live(ctx)});
  });
}

doca_error_t doca_graph_node_create_from_user(doca_graph* graph, doca_graph_user_node_cb_t cb,
                                              doca_graph_node** node) {
  return guarded([&] {
    auto& created = required(node);
    created = &live(graph).add_node({.callback = &required(cb)});
  });
}

doca_error_t doca_graph_node_create_from_graph(doca_graph* graph, doca_graph* sub_graph,
                                               doca_graph_node** node) {
  return guarded([&] {
    auto& created = required(node);
    created = &live(graph).add_node({.graph = &live(sub_graph)});
  });
}

doca_error_t doca_graph_add_dependency(doca_graph* graph, doca_graph_node* from,
                                       doca_graph_node* to) {
  return guarded([&] { live(graph).add_dependency(live(from), live(to)); });
}

doca_error_t doca_graph_start(doca_graph* graph) {
  return guarded([&] { live(graph).start(); });
}

doca_error_t doca_graph_stop(doca_graph* graph) {
  return guarded([&] { live(graph).stop(); });
}

doca_error_t doca_graph_destroy(doca_graph* graph) {
  return guarded([&] { live(graph).destroy(); });
}

doca_error_t doca_graph_instance_create(const doca_graph* graph,
                                        doca_graph_instance** graph_instance) {
  return guarded([&] {
    auto& created = required(graph_instance);
    created = new doca::GraphInstance(live(graph));
  });
}

doca_error_t doca_graph_instance_set_ctx_node_data(doca_graph_instance* graph_instance,
                                                   doca_graph_node* node, doca_task* task) {
  return guarded([&] { live(graph_instance).set_task(live(node), doca::live_task(task)); });
}

doca_error_t doca_graph_instance_set_user_node_data(doca_graph_instance* graph_instance,
                                                    doca_graph_node* node, void* cookie) {
  return guarded([&] { live(graph_instance).set_cookie(live(node), cookie); });
}

doca_error_t doca_graph_instance_set_sub_graph_node_data(doca_graph_instance* graph_instance,
                                                         doca_graph_node* node,
                                                         doca_graph_instance* sub_graph_instance) {
  return guarded([&] { live(graph_instance).set_instance(live(node), live(sub_graph_instance)); });
}

doca_error_t doca_graph_instance_submit(doca_graph_instance* graph_instance) {
  return guarded([&] { live(graph_instance).submit(); });
}

doca_error_t doca_graph_instance_destroy(doca_graph_instance* graph_instance) {
  return guarded([&] { live(graph_instance).destroy(); });
}

doca_error_t doca_graph_instance_set_user_data(doca_graph_instance* graph_instance,
                                               doca_data user_data) {
  return guarded([&] { live(graph_instance).user_data = user_data; });
}

doca_error_t doca_graph_instance_get_user_data(const doca_graph_instance* graph_instance,
                                               doca_data* user_data) {
  return guarded([&] { required(user_data) = live(graph_instance).user_data; });
}
