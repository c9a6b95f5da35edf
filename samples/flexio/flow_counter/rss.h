/*
 * Receive-side scaling, by firmware commands: a TIR hashes each frame, and picks an RQ from a
 * table. A command is an array of big-endian words, laid out as in rdma-core's mlx5_ifc.h.
 */
#pragma once

#include "../common/sample.h"

enum { object_start = 8, object_words = 60, most_queues = 16 };

struct firmware_object {
  struct mlx5dv_devx_obj* handle;
  uint32_t number;
};

static inline struct firmware_object run_command(struct ibv_context* context, uint16_t opcode,
                                                 __be32* in, size_t words) {
  __be32 out[4] = {0};
  in[0] = htobe32((uint32_t)opcode << 16);
  struct mlx5dv_devx_obj* handle = mlx5dv_devx_obj_create(context, in, 4 * words, out, sizeof out);
  require(handle != NULL, "mlx5dv_devx_obj_create");
  return (struct firmware_object){handle, be32toh(out[2]) & 0xffffff};
}

static inline struct firmware_object create_transport_domain(struct ibv_context* context) {
  __be32 in[4] = {0};
  return run_command(context, 0x816, in, 4);
}

static inline struct firmware_object create_queue_table(struct ibv_context* context,
                                                        const uint32_t* queues, uint32_t count) {
  __be32 in[object_start + object_words + most_queues] = {0};
  in[object_start + 5] = in[object_start + 6] =
      htobe32(count); /* Its largest size, and its size. */
  for (uint32_t i = 0; i < count; i++) in[object_start + object_words + i] = htobe32(queues[i]);
  return run_command(context, 0x916, in, object_start + object_words + count);
}

/* What a TIR hashes. */
#define HASH_ADDRESSES 0x3U
#define HASH_PORTS 0xcU
#define HASH_UDP (1U << 30)  /* Otherwise TCP. */
#define HASH_IPV6 (1U << 31) /* Otherwise IPv4. */

static inline struct firmware_object create_tir(struct ibv_context* context, uint32_t domain,
                                                uint32_t table, uint32_t fields) {
  /* The key that Microsoft's specification of RSS publishes. */
  static const uint32_t key[10] = {0x6d5a56da, 0x255b0ec2, 0x4167253d, 0x43a38fb0, 0xd0ca2bcb,
                                   0xae7b30b4, 0x77cb2da3, 0x8030f20c, 0x6a42b73b, 0xbeac01fa};
  const uint32_t indirect = 1U << 28, toeplitz = 2U << 28;
  __be32 in[object_start + object_words] = {0};
  __be32* tir = in + object_start;
  tir[1] = htobe32(indirect);
  tir[8] = htobe32(table);
  tir[9] = htobe32(toeplitz | domain);
  for (int i = 0; i < 10; i++) tir[10 + i] = htobe32(key[i]);
  tir[20] = htobe32(fields);
  return run_command(context, 0x900, in, object_start + object_words);
}
