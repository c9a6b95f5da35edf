/* Graphs of tasks, callbacks and other graphs. Library: doca-common.
 *
 * Build a graph and start it; make instances, give each node its data, and submit. A node runs,
 * inside doca_pe_progress, once all that it depends on has succeeded. The callbacks of its tasks
 * and inner instances are not called. After a failure no more nodes start, and the instance ends
 * through the error callback. Changing a started graph is DOCA_ERROR_BAD_STATE. */
#ifndef DOCA_GRAPH_H_
#define DOCA_GRAPH_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_graph;
struct doca_graph_instance;
struct doca_graph_node;
struct doca_pe;
struct doca_task;

typedef void (*doca_graph_completion_cb_t)(struct doca_graph_instance* instance,
                                           union doca_data instance_user_data,
                                           union doca_data graph_user_data);
typedef doca_error_t (*doca_graph_user_node_cb_t)(void* cookie);

DOCA_EXPERIMENTAL doca_error_t doca_graph_create(struct doca_pe* pe, struct doca_graph** graph);
DOCA_EXPERIMENTAL doca_error_t doca_graph_set_conf(struct doca_graph* graph,
                                                   doca_graph_completion_cb_t graph_completion_cb,
                                                   doca_graph_completion_cb_t graph_error_cb,
                                                   uint32_t num_instances);
DOCA_EXPERIMENTAL doca_error_t doca_graph_set_user_data(struct doca_graph* graph,
                                                        union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_graph_get_user_data(const struct doca_graph* graph,
                                                        union doca_data* user_data);

/* Nodes go with their graph. A context or an inner graph must have the same progress engine. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_ctx(struct doca_graph* graph,
                                                               const struct doca_ctx* ctx,
                                                               struct doca_graph_node** node);
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_user(struct doca_graph* graph,
                                                                doca_graph_user_node_cb_t cb,
                                                                struct doca_graph_node** node);
DOCA_EXPERIMENTAL doca_error_t doca_graph_node_create_from_graph(struct doca_graph* graph,
                                                                 struct doca_graph* sub_graph,
                                                                 struct doca_graph_node** node);

/* `to` runs after `from`. DOCA_ERROR_NOT_PERMITTED: that would close a circle. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_add_dependency(struct doca_graph* graph,
                                                         struct doca_graph_node* from,
                                                         struct doca_graph_node* to);

DOCA_EXPERIMENTAL doca_error_t doca_graph_start(struct doca_graph* graph);

/* DOCA_ERROR_IN_USE: it still has an instance. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_stop(struct doca_graph* graph);
DOCA_EXPERIMENTAL doca_error_t doca_graph_destroy(struct doca_graph* graph);

/* DOCA_ERROR_NO_MEMORY: `num_instances` exist. */
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_create(
    const struct doca_graph* graph, struct doca_graph_instance** graph_instance);

/* Each of these is DOCA_ERROR_IN_USE between a submit and its callback. A submit is
 * DOCA_ERROR_BAD_STATE if a node, at any depth, has no data, or its data has been destroyed. */
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_set_ctx_node_data(struct doca_graph_instance* graph_instance,
                                      struct doca_graph_node* node, struct doca_task* task);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node, void* cookie);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_sub_graph_node_data(
    struct doca_graph_instance* graph_instance, struct doca_graph_node* node,
    struct doca_graph_instance* sub_graph_instance);
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_submit(struct doca_graph_instance* graph_instance);
DOCA_EXPERIMENTAL doca_error_t
doca_graph_instance_destroy(struct doca_graph_instance* graph_instance);

DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_set_user_data(
    struct doca_graph_instance* graph_instance, union doca_data user_data);
DOCA_EXPERIMENTAL doca_error_t doca_graph_instance_get_user_data(
    const struct doca_graph_instance* graph_instance, union doca_data* user_data);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_GRAPH_H_ */
