/* As much of DOCA Flow as steers received frames to the Ethernet queues of doca_verbs.h: basic and
 * control pipes in VNF mode, which match outer headers, count, and forward to queues or to each
 * other. The rest of NVIDIA's library is not declared. Library: doca-flow.
 *
 * A NULL or destroyed argument gives DOCA_ERROR_INVALID_VALUE. Configurations are copied by the
 * call that takes them. Structs have only some of NVIDIA's members, so name those that you set. */
#ifndef DOCA_FLOW_H_
#define DOCA_FLOW_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_flow_action_descs;
struct doca_flow_cfg;
struct doca_flow_match_condition;
struct doca_flow_pipe;
struct doca_flow_pipe_cfg;
struct doca_flow_pipe_entry;
struct doca_flow_port;
struct doca_flow_port_cfg;

/* ---- What a pipe matches ----
 *
 * Without a mask, a member of a basic pipe's match is ignored if it is zero, comes from each entry
 * if all its bits are set, and is otherwise the same for all entries. With a mask, only the bits of
 * that are compared. l3_type and l4_type_ext only say which member of their union is meant. */

#define DOCA_FLOW_ETHER_ADDR_LEN 6
#define DOCA_FLOW_VLAN_MAX 2
#define DOCA_FLOW_ETHER_TYPE_IPV4 0x0800
#define DOCA_FLOW_ETHER_TYPE_IPV6 0x86DD
#define DOCA_FLOW_PROTO_TCP 6
#define DOCA_FLOW_PROTO_UDP 17

enum doca_flow_l2_valid_header { DOCA_FLOW_L2_VALID_HEADER_VLAN_0 = 1 };
enum doca_flow_l3_type { DOCA_FLOW_L3_TYPE_NONE, DOCA_FLOW_L3_TYPE_IP4, DOCA_FLOW_L3_TYPE_IP6 };
enum doca_flow_l4_type_ext {
  DOCA_FLOW_L4_TYPE_EXT_NONE,
  DOCA_FLOW_L4_TYPE_EXT_TCP,
  DOCA_FLOW_L4_TYPE_EXT_UDP,
  DOCA_FLOW_L4_TYPE_EXT_TRANSPORT /* Either. */
};
enum doca_flow_l3_meta { DOCA_FLOW_L3_META_NONE, DOCA_FLOW_L3_META_IPV4, DOCA_FLOW_L3_META_IPV6 };
enum doca_flow_l4_meta {
  DOCA_FLOW_L4_META_NONE,
  DOCA_FLOW_L4_META_TCP,
  DOCA_FLOW_L4_META_UDP,
  DOCA_FLOW_L4_META_ICMP,
  DOCA_FLOW_L4_META_ESP
};

struct doca_flow_header_eth {
  uint8_t src_mac[DOCA_FLOW_ETHER_ADDR_LEN];
  uint8_t dst_mac[DOCA_FLOW_ETHER_ADDR_LEN];
  doca_be16_t type;
};

struct doca_flow_header_eth_vlan {
  doca_be16_t tci;
};

struct doca_flow_header_ip4 {
  doca_be32_t src_ip;
  doca_be32_t dst_ip;
  uint8_t dscp_ecn;
  uint8_t next_proto;
  uint8_t ttl;
};

struct doca_flow_header_ip6 {
  doca_be32_t src_ip[4];
  doca_be32_t dst_ip[4];
  uint8_t traffic_class;
  uint8_t next_proto;
  uint8_t hop_limit;
};

struct doca_flow_header_l4_port {
  doca_be16_t src_port;
  doca_be16_t dst_port;
};

struct doca_flow_header_udp {
  struct doca_flow_header_l4_port l4_port;
};

struct doca_flow_header_tcp {
  struct doca_flow_header_l4_port l4_port;
  uint8_t flags;
};

struct doca_flow_header_format {
  struct doca_flow_header_eth eth;
  uint16_t l2_valid_headers;
  struct doca_flow_header_eth_vlan eth_vlan[DOCA_FLOW_VLAN_MAX]; /* Only the first is matched. */
  enum doca_flow_l3_type l3_type;
  union {
    struct doca_flow_header_ip4 ip4;
    struct doca_flow_header_ip6 ip6;
  };
  enum doca_flow_l4_type_ext l4_type_ext;
  union {
    struct doca_flow_header_udp udp;
    struct doca_flow_header_tcp tcp;
    struct doca_flow_header_l4_port transport;
  };
};

/* The types are of doca_flow_l3_meta and doca_flow_l4_meta, and the others are 0 or 1. */
struct doca_flow_parser_meta {
  uint32_t outer_l3_type;
  uint32_t outer_l4_type;
  uint8_t outer_ip_fragmented;
  uint8_t outer_l3_ok;
  uint8_t outer_ip4_checksum_ok;
  uint8_t outer_l4_ok;
  uint8_t outer_l4_checksum_ok;
};

struct doca_flow_match {
  struct doca_flow_parser_meta parser_meta;
  struct doca_flow_header_format outer;
};

/* ---- What it does ---- */

enum doca_flow_resource_type {
  DOCA_FLOW_RESOURCE_TYPE_NONE,
  DOCA_FLOW_RESOURCE_TYPE_NON_SHARED = 2
};

struct doca_flow_actions {
  bool pop_vlan;
};

struct doca_flow_monitor {
  enum doca_flow_resource_type counter_type;
};

enum doca_rss_type {
  DOCA_FLOW_RSS_IPV4_SRC = 0x01,
  DOCA_FLOW_RSS_IPV4_DST = 0x02,
  DOCA_FLOW_RSS_IPV4 = 0x03,
  DOCA_FLOW_RSS_IPV6_SRC = 0x04,
  DOCA_FLOW_RSS_IPV6_DST = 0x08,
  DOCA_FLOW_RSS_IPV6 = 0x0c,
  DOCA_FLOW_RSS_UDP_SRC = 0x10,
  DOCA_FLOW_RSS_UDP_DST = 0x20,
  DOCA_FLOW_RSS_UDP = 0x30,
  DOCA_FLOW_RSS_TCP_SRC = 0x40,
  DOCA_FLOW_RSS_TCP_DST = 0x80,
  DOCA_FLOW_RSS_TCP = 0xc0
};

enum doca_flow_rss_hash_function {
  DOCA_FLOW_RSS_HASH_FUNCTION_TOEPLITZ,
  DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ
};

struct doca_flow_resource_rss_cfg {
  uint32_t outer_flags; /* Of doca_rss_type. */
  uint32_t inner_flags; /* There are no tunnels, so these hash nothing. */
  /* The queue_id of receive queues that exist already, on the port's device. */
  uint16_t* queues_array;
  int nr_queues; /* In a pipe, -1 leaves the queues to each entry. */
  enum doca_flow_rss_hash_function rss_hash_func;
};

enum doca_flow_fwd_type {
  DOCA_FLOW_FWD_NONE = 0,
  DOCA_FLOW_FWD_RSS = 1,
  DOCA_FLOW_FWD_PIPE = 3,
  DOCA_FLOW_FWD_DROP = 4,
  DOCA_FLOW_FWD_CHANGEABLE = 100 /* In a pipe: each entry has its own. */
};

struct doca_flow_fwd {
  enum doca_flow_fwd_type type;
  enum doca_flow_resource_type rss_type;
  struct doca_flow_resource_rss_cfg rss;
  struct doca_flow_pipe* next_pipe; /* In a pipe, NULL leaves it to each entry. */
};

/* ---- The library and its ports ---- */

enum doca_flow_entry_status {
  DOCA_FLOW_ENTRY_STATUS_IN_PROCESS,
  DOCA_FLOW_ENTRY_STATUS_SUCCESS,
  DOCA_FLOW_ENTRY_STATUS_ERROR
};
enum doca_flow_entry_op { DOCA_FLOW_ENTRY_OP_ADD, DOCA_FLOW_ENTRY_OP_DEL };

typedef void (*doca_flow_entry_process_cb)(struct doca_flow_pipe_entry* entry, uint16_t pipe_queue,
                                           enum doca_flow_entry_status status,
                                           enum doca_flow_entry_op op, void* user_ctx);

DOCA_STABLE doca_error_t doca_flow_cfg_create(struct doca_flow_cfg** cfg);
DOCA_STABLE doca_error_t doca_flow_cfg_destroy(struct doca_flow_cfg* cfg);
/* How many queues of operations each port has, for adding and removing entries. */
DOCA_STABLE doca_error_t doca_flow_cfg_set_pipe_queues(struct doca_flow_cfg* cfg,
                                                       uint16_t pipe_queues);
/* Words between commas. "vnf" must be one of them, or doca_flow_init gives NOT_SUPPORTED. */
DOCA_STABLE doca_error_t doca_flow_cfg_set_mode_args(struct doca_flow_cfg* cfg,
                                                     const char* mode_args);
/* A card sets so many aside. Here they have no limit. */
DOCA_STABLE doca_error_t doca_flow_cfg_set_nr_counters(struct doca_flow_cfg* cfg,
                                                       uint32_t nr_counters);
DOCA_STABLE doca_error_t doca_flow_cfg_set_cb_entry_process(struct doca_flow_cfg* cfg,
                                                            doca_flow_entry_process_cb cb);
/* It has 40 bytes. The default is the key of Microsoft's verification suite. */
DOCA_STABLE doca_error_t doca_flow_cfg_set_rss_key(struct doca_flow_cfg* cfg,
                                                   const uint8_t* rss_key, uint32_t rss_key_len);

DOCA_STABLE doca_error_t doca_flow_init(struct doca_flow_cfg* cfg);
/* Stops the ports that are left. */
DOCA_STABLE void doca_flow_destroy(void);

DOCA_STABLE doca_error_t doca_flow_port_cfg_create(struct doca_flow_port_cfg** cfg);
DOCA_STABLE doca_error_t doca_flow_port_cfg_destroy(struct doca_flow_port_cfg* cfg);
DOCA_STABLE doca_error_t doca_flow_port_cfg_set_port_id(struct doca_flow_port_cfg* cfg,
                                                        uint16_t port_id);
DOCA_STABLE doca_error_t doca_flow_port_cfg_set_dev(struct doca_flow_port_cfg* cfg,
                                                    struct doca_dev* dev);

/* ALREADY_EXIST if a port has that ID or that device. */
DOCA_STABLE doca_error_t doca_flow_port_start(const struct doca_flow_port_cfg* cfg,
                                              struct doca_flow_port** port);
/* Both destroy its pipes. */
DOCA_STABLE doca_error_t doca_flow_port_stop(struct doca_flow_port* port);
DOCA_STABLE void doca_flow_port_pipes_flush(struct doca_flow_port* port);

/* ---- Pipes ---- */

enum doca_flow_pipe_type { DOCA_FLOW_PIPE_BASIC, DOCA_FLOW_PIPE_CONTROL };

DOCA_STABLE doca_error_t doca_flow_pipe_cfg_create(struct doca_flow_pipe_cfg** cfg,
                                                   struct doca_flow_port* port);
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_destroy(struct doca_flow_pipe_cfg* cfg);
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_name(struct doca_flow_pipe_cfg* cfg,
                                                     const char* name);
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_type(struct doca_flow_pipe_cfg* cfg,
                                                     enum doca_flow_pipe_type type);
/* Frames start at the root. A port has at most one. */
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_is_root(struct doca_flow_pipe_cfg* cfg,
                                                        bool is_root);
/* With more, adding gives FULL. The default is no limit. */
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_nr_entries(struct doca_flow_pipe_cfg* cfg,
                                                           uint32_t nr_entries);
/* `match_mask` may be NULL. */
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_match(struct doca_flow_pipe_cfg* cfg,
                                                      const struct doca_flow_match* match,
                                                      const struct doca_flow_match* match_mask);
/* Each entry picks one by its index. `action_descs` must be NULL. */
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_actions(
    struct doca_flow_pipe_cfg* cfg, struct doca_flow_actions* const* actions,
    struct doca_flow_actions* const* actions_masks,
    struct doca_flow_action_descs* const* action_descs, size_t nr_actions);
DOCA_STABLE doca_error_t doca_flow_pipe_cfg_set_monitor(struct doca_flow_pipe_cfg* cfg,
                                                        const struct doca_flow_monitor* monitor);

/* `fwd` is for frames that match an entry, and `fwd_miss` for the others. Either may be NULL. */
DOCA_STABLE doca_error_t doca_flow_pipe_create(const struct doca_flow_pipe_cfg* cfg,
                                               const struct doca_flow_fwd* fwd,
                                               const struct doca_flow_fwd* fwd_miss,
                                               struct doca_flow_pipe** pipe);
/* With its entries. */
DOCA_STABLE void doca_flow_pipe_destroy(struct doca_flow_pipe* pipe);

/* ---- Entries ----
 *
 * Adding and removing take effect at once, whatever the flags. doca_flow_entries_process then tells
 * the callback, and frees the entries that were removed. */

enum doca_flow_entry_flags {
  DOCA_FLOW_ENTRY_FLAGS_NO_WAIT = 0,
  DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH = 1
};

/* Every pointer but `pipe` may be NULL, as long as the pipe or the entry says where frames go. */
DOCA_STABLE doca_error_t doca_flow_pipe_basic_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    uint8_t action_idx, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);
/* Each has its own match, and the lowest priority wins. `condition` and `action_descs` must be
 * NULL. */
DOCA_STABLE doca_error_t doca_flow_pipe_control_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, const struct doca_flow_match_condition* condition,
    const struct doca_flow_actions* actions, const struct doca_flow_actions* actions_mask,
    const struct doca_flow_action_descs* action_descs, const struct doca_flow_monitor* monitor,
    uint32_t priority, const struct doca_flow_fwd* fwd, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
DOCA_STABLE doca_error_t doca_flow_pipe_remove_entry(uint16_t pipe_queue, uint32_t flags,
                                                     struct doca_flow_pipe_entry* entry);

/* With `max_processed_entries` 0, all of them. It never waits. */
DOCA_STABLE doca_error_t doca_flow_entries_process(struct doca_flow_port* port, uint16_t pipe_queue,
                                                   uint64_t timeout,
                                                   uint32_t max_processed_entries);
DOCA_STABLE enum doca_flow_entry_status doca_flow_pipe_entry_get_status(
    struct doca_flow_pipe_entry* entry);

struct doca_flow_resource_query {
  struct {
    uint64_t total_bytes;
    uint64_t total_pkts;
  } counter;
};

/* INVALID_VALUE unless its monitor, or its pipe's, has a counter. */
DOCA_STABLE doca_error_t doca_flow_resource_query_entry(
    struct doca_flow_pipe_entry* entry, struct doca_flow_resource_query* query_stats);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_FLOW_H_ */
