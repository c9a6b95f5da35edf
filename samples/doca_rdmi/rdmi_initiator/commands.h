/* Connects an RDMI connection to a plain verbs peer with mlx5's own commands, and so with none of
 * softdpa's additions. Offsets are in bits from the top of the QP context. */
#pragma once

#include <doca_rdmi_connection.h>
#include <doca_verbs_bridge.h>

#include "../common/memory.h"
#include "../common/protocol.h"

enum { RST2INIT_QP = 0x502, INIT2RTR_QP = 0x503, RTR2RTS_QP = 0x504 };
enum { CONTEXT_OFFSET = 24, COMMAND_BYTES = 256, GID_INDEX = 1, FIRST_PSN = 0x4321 };

static inline void set_bits(uint8_t* command, unsigned offset, unsigned width, uint32_t value) {
  for (unsigned bit = offset; bit < offset + width; bit++)
    command[CONTEXT_OFFSET + bit / 8] |= (value >> (offset + width - 1 - bit) & 1) << (7 - bit % 8);
}

/* The call succeeds even if the command does not: only its reply tells. */
static inline void run_command(struct doca_rdmi_connection* connection, uint16_t opcode,
                               uint8_t* command) {
  uint8_t reply[16];
  command[0] = opcode >> 8;
  command[1] = opcode & 0xff;
  CHECK(doca_rdmi_connection_set_input(connection, opcode, command, COMMAND_BYTES));
  CHECK(doca_rdmi_connection_set_qp_modify_out(connection, reply, sizeof reply));
  require(reply[0] == 0, "connect: a command was rejected");
}

/* Returns what the peer has told. */
static inline struct plain_end connect_by_commands(struct doca_rdmi_connection* connection,
                                                   struct doca_verbs_context* verbs, int peer) {
  struct ibv_context* context = doca_verbs_bridge_get_ibv_ctx(verbs);
  union ibv_gid gid;
  struct ibv_port_attr port;
  uint8_t reply[16];
  require(ibv_query_gid(context, 1, GID_INDEX, &gid) == 0 && ibv_query_port(context, 1, &port) == 0,
          "read our GID and MTU");
  CHECK(doca_rdmi_connection_set_qp_create_out(connection, reply, sizeof reply));
  struct plain_end theirs, own = {.qpn = reply[9] << 16 | reply[10] << 8 | reply[11],
                                  .psn = FIRST_PSN,
                                  .mtu_bytes = 128U << port.active_mtu};
  memcpy(own.gid, gid.raw, sizeof own.gid);
  hear(peer, &theirs, sizeof theirs);
  tell(peer, &own, sizeof own);
  uint32_t mtu = port.active_mtu;
  while (mtu > 1 && 128U << mtu > theirs.mtu_bytes) mtu--;

  /* Each command reads only its own fields, so one context serves all three. */
  uint8_t command[COMMAND_BYTES] = {0};
  set_bits(command, 0x1e8, 8, 1);                                              /* vhca_port_num */
  set_bits(command, 0x40, 3, mtu);                                             /* mtu */
  set_bits(command, 0xa8, 24, theirs.qpn);                                     /* remote_qpn */
  set_bits(command, 0x108, 8, GID_INDEX);                                      /* src_addr_index */
  set_bits(command, 0x4a3, 5, 1);                                              /* min_rnr_nak */
  set_bits(command, 0x4a8, 24, theirs.psn);                                    /* next_rcv_psn */
  set_bits(command, 0x100, 5, 18);                                             /* ack_timeout */
  set_bits(command, 0x38d, 3, 7);                                              /* retry_count */
  set_bits(command, 0x390, 3, 7);                                              /* rnr_retry */
  set_bits(command, 0x3c8, 24, own.psn);                                       /* next_send_psn */
  memcpy(&command[CONTEXT_OFFSET + 0x140 / 8], theirs.gid, sizeof theirs.gid); /* rgid_rip */
  run_command(connection, RST2INIT_QP, command);
  run_command(connection, INIT2RTR_QP, command);
  run_command(connection, RTR2RTS_QP, command);
  return theirs;
}
