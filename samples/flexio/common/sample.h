/* What the samples' host programs share. To stay short, they exit at the first failure. */
#pragma once

#include <libflexio/flexio.h>

#include "rings.h"

#define CHECK(call) require((call) == FLEXIO_STATUS_SUCCESS, #call)
#define REQUIRE(call) require((call) != NULL, #call)

static inline void require(bool succeeded, const char* call) {
  if (succeeded) return;
  fprintf(stderr, "%.*s failed\n", (int)strcspn(call, "("), call);
  exit(EXIT_FAILURE);
}

/* Opens the device of that name, such as mlx5_0. */
static inline struct ibv_context* open_context(const char* name) {
  struct ibv_device** list = ibv_get_device_list(NULL);
  struct ibv_context* context = NULL;
  for (int i = 0; list != NULL && list[i] != NULL && context == NULL; i++) {
    struct mlx5dv_context_attr attributes = {.flags = MLX5DV_CONTEXT_FLAGS_DEVX};
    if (strcmp(ibv_get_device_name(list[i]), name) == 0)
      context = mlx5dv_open_device(list[i], &attributes);
  }
  if (list != NULL) ibv_free_device_list(list);
  if (context != NULL) return context;
  fprintf(stderr, "there is no device %s; ibv_devices names them\n", name);
  exit(EXIT_FAILURE);
}

static inline flexio_uintptr_t allocate_zeros(struct flexio_process* process, size_t size) {
  flexio_uintptr_t address;
  CHECK(flexio_buf_dev_alloc(process, size, &address));
  CHECK(flexio_buf_dev_memset(process, 0, size, address));
  return address;
}

static inline void copy_to_host(struct flexio_process* process, void* to, flexio_uintptr_t from,
                                size_t size) {
  struct flexio_mem source = {.mem_type = FLEXIO_MEMTYPE_DPA, .daddr = from};
  struct flexio_mem destination = {.mem_type = FLEXIO_MEMTYPE_HOST, .haddr = (uintptr_t)to};
  CHECK(flexio_memcpy(process, &source, &destination, size));
}

static inline struct flexio_event_handler* create_handler(struct flexio_process* process,
                                                          flexio_func_t* function, uint32_t eu) {
  struct flexio_event_handler_attr attributes = {.host_stub_func = function,
                                                 .affinity = {FLEXIO_AFFINITY_STRICT, eu}};
  struct flexio_event_handler* handler;
  CHECK(flexio_event_handler_create(process, &attributes, &handler));
  return handler;
}

static inline uint32_t register_buffers(struct flexio_process* process, flexio_uintptr_t address,
                                        size_t size, int access) {
  struct flexio_mkey_attr attributes = {flexio_process_get_pd(process), address, size, access};
  struct flexio_mkey* key;
  CHECK(flexio_device_mkey_create(process, &attributes, &key));
  return flexio_mkey_get_id(key);
}

/* The attributes of a CQ on new memory. It wakes `handler`, or with NULL is only polled. */
static inline struct flexio_cq_attr describe_cq(struct flexio_process* process, uint8_t log_size,
                                                struct flexio_event_handler* handler) {
  struct flexio_cq_attr attributes = {.log_cq_depth = log_size,
                                      .element_type = FLEXIO_CQ_ELEMENT_TYPE_NON_DPA_CQ,
                                      .uar_id = flexio_uar_get_id(flexio_process_get_uar(process)),
                                      .cq_dbr_daddr = allocate_zeros(process, 8)};
  if (handler != NULL) {
    attributes.element_type = FLEXIO_CQ_ELEMENT_TYPE_DPA_THREAD;
    attributes.thread = flexio_event_handler_get_thread(handler);
  }
  const size_t bytes = sizeof(struct mlx5_cqe64) << log_size;
  CHECK(flexio_buf_dev_alloc(process, bytes, &attributes.cq_ring_qmem.daddr));
  /* With its owner bit set, an entry has not been written on the first lap. */
  CHECK(flexio_buf_dev_memset(process, 0xff, bytes, attributes.cq_ring_qmem.daddr));
  return attributes;
}

static inline struct flexio_cq* create_cq(struct flexio_process* process,
                                          struct flexio_cq_attr attributes, struct cq_ring* ring) {
  struct flexio_cq* cq;
  CHECK(flexio_cq_create(process, NULL, &attributes, &cq));
  const struct cq_ring made = {attributes.cq_ring_qmem.daddr, attributes.cq_dbr_daddr,
                               flexio_cq_get_cq_num(cq), 1U << attributes.log_cq_depth, 0};
  *ring = made;
  return cq;
}

/* An SQ as large as its CQ. */
static inline struct flexio_sq* create_sq(struct flexio_process* process, const struct cq_ring* cq,
                                          struct sq_ring* ring) {
  struct flexio_wq_attr attributes = {.log_wq_depth = (uint8_t)__builtin_ctz(cq->size),
                                      .uar_id = flexio_uar_get_id(flexio_process_get_uar(process)),
                                      .pd = flexio_process_get_pd(process)};
  attributes.wq_ring_qmem.daddr = allocate_zeros(process, (size_t)cq->size * MLX5_SEND_WQE_BB);
  struct flexio_sq* sq;
  CHECK(flexio_sq_create(process, NULL, cq->number, &attributes, &sq));
  const struct sq_ring made = {attributes.wq_ring_qmem.daddr, flexio_sq_get_wq_num(sq), cq->size,
                               0};
  *ring = made;
  return sq;
}

/* Gives each entry of a receive ring a new buffer, and posts them all. */
static inline void post_buffers(struct flexio_process* process, struct rq_ring* ring,
                                size_t buffer_size) {
  flexio_uintptr_t buffers;
  CHECK(flexio_buf_dev_alloc(process, ring->size * buffer_size, &buffers));
  ring->key = register_buffers(process, buffers, ring->size * buffer_size, IBV_ACCESS_LOCAL_WRITE);
  for (size_t i = 0; i < ring->size; i++) {
    struct mlx5_wqe_data_seg entry;
    mlx5dv_set_data_seg(&entry, buffer_size, ring->key, buffers + i * buffer_size);
    CHECK(flexio_host2dev_memcpy(process, &entry, sizeof entry, ring->entries + i * sizeof entry));
  }
  __be32 posted = htobe32(ring->size);
  CHECK(flexio_host2dev_memcpy(process, &posted, sizeof posted, ring->record));
}

/* An RQ as large as its CQ, with all its receives posted. It leaves VLAN tags in the frames. */
static inline struct flexio_rq* create_rq(struct flexio_process* process, const struct cq_ring* cq,
                                          size_t buffer_size, struct rq_ring* ring) {
  ring->entries = allocate_zeros(process, cq->size * sizeof(struct mlx5_wqe_data_seg));
  ring->record = allocate_zeros(process, 8);
  ring->size = cq->size;
  struct flexio_wq_attr attributes = {.log_wq_depth = (uint8_t)__builtin_ctz(cq->size),
                                      .pd = flexio_process_get_pd(process)};
  attributes.rq.vlan_strip_disable = 1;
  attributes.wq_ring_qmem.daddr = ring->entries;
  attributes.wq_dbr_qmem.daddr = ring->record;
  struct flexio_rq* rq;
  CHECK(flexio_rq_create(process, NULL, cq->number, &attributes, &rq));
  post_buffers(process, ring, buffer_size);
  return rq;
}
