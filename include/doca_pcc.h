/* Programmable congestion control, from the host. Library: doca-pcc.
 *
 * Every call returns DOCA_ERROR_INVALID_VALUE for a NULL pointer or a handle that is no longer
 * valid, DOCA_ERROR_NOT_SUPPORTED if it is for the other role, and DOCA_ERROR_BAD_STATE, with a
 * `lifecycle` note, for a setter after the start or a use before it. While it is started, one
 * thread may wait while another uses the mailbox or asks for the state. */
#ifndef DOCA_PCC_H_
#define DOCA_PCC_H_

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_pcc;
struct doca_pcc_app;
struct doca_pcc_resources;

typedef enum {
  DOCA_PCC_PS_ACTIVE = 0,      /* It gets the events. One process of a card is, in each role. */
  DOCA_PCC_PS_STANDBY = 1,     /* It takes over when that one stops, exits or is killed. */
  DOCA_PCC_PS_DEACTIVATED = 2, /* The card was reset. Destroy it. */
  DOCA_PCC_PS_ERROR = 3        /* The device code has crashed. Destroy it. */
} doca_pcc_process_state_t;

/* The values are inferred. */
typedef enum {
  DOCA_PCC_NP_TS_SOURCE_FREE_RUNNING = 0,
  DOCA_PCC_NP_TS_SOURCE_DEFAULT = 1, /* The same, under its old name. */
  DOCA_PCC_NP_TS_SOURCE_REAL_TIME = 2
} doca_pcc_np_ts_source_t;

typedef enum {
  DOCA_PCC_CCMAD_CUSTOM_HEADER_LOCATION_MAD_PAYLOAD = 1
} doca_pcc_ccmad_custom_header_loc_t;

/* Programs define this themselves, or cast it. A record has 64 bytes: the format's index and a
 * sequence number of 32 bits, then the thread's rank, the time in nanoseconds and the five
 * arguments, of 64. */
struct doca_pcc_bin_report;
typedef int (*doca_pcc_trace_callback_t)(void* ctx, struct doca_pcc_bin_report* reps,
                                         int reports_number);

/* ---- Capabilities ---- */

/* Each gives DOCA_ERROR_NOT_SUPPORTED, and logs why, if the card refuses. */

/* The role of a reaction point. */
DOCA_STABLE doca_error_t doca_devinfo_get_is_pcc_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_pcc_np_cap_is_supported(const struct doca_devinfo* devinfo);
/* The parameters of the next four are inferred. */
DOCA_STABLE doca_error_t doca_pcc_cap_get_num_probe_format_slots(const struct doca_devinfo* devinfo,
                                                                 uint32_t* num_slots);
DOCA_STABLE doca_error_t
doca_pcc_cap_is_ccmad_custom_header_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_pcc_np_cap_is_resp_ts_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t
doca_pcc_np_cap_is_ifa2_gns_bitmap_mask_sel_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_pcc_np_cap_is_ts_source_supported(const struct doca_devinfo* devinfo,
                                                                doca_pcc_np_ts_source_t ts_source);

/* ---- The context ---- */

/* A reaction point, on a PF. It governs the flows of every function of the card. */
DOCA_STABLE doca_error_t doca_pcc_create(struct doca_dev* dev, struct doca_pcc** pcc);
/* A notification point. */
DOCA_STABLE doca_error_t doca_pcc_np_create(struct doca_dev* dev, struct doca_pcc** pcc);
/* Stops it, if need be. */
DOCA_STABLE doca_error_t doca_pcc_destroy(struct doca_pcc* pcc);
/* Required. The app is the symbol that dpacc's --app-name made. */
DOCA_STABLE doca_error_t doca_pcc_set_app(struct doca_pcc* pcc, struct doca_pcc_app* app);
DOCA_STABLE doca_error_t doca_pcc_get_min_num_threads(struct doca_pcc* pcc,
                                                      uint32_t* min_num_threads);
DOCA_STABLE doca_error_t doca_pcc_get_max_num_threads(struct doca_pcc* pcc,
                                                      uint32_t* max_num_threads);
/* Required. Distinct EUs up to 255, one of which only serves the host. A notification point takes a
 * power of two, and that one. */
DOCA_STABLE doca_error_t doca_pcc_set_thread_affinity(struct doca_pcc* pcc, uint32_t num_threads,
                                                      uint32_t* affinity_configs);
/* The library needs no threads of its own here, so this gives 0, and the next two only check their
 * EUs. */
DOCA_STABLE doca_error_t doca_pcc_get_internal_num_threads(struct doca_pcc* pcc,
                                                           uint32_t* num_threads);
DOCA_STABLE doca_error_t doca_pcc_set_internal_thread_affinity(struct doca_pcc* pcc,
                                                               uint32_t num_threads,
                                                               uint32_t* affinity_configs);
DOCA_STABLE doca_error_t doca_pcc_set_service_thread_affinity(struct doca_pcc* pcc,
                                                              uint32_t num_threads,
                                                              uint32_t* affinity_configs);
/* Initialises the program. It is ACTIVE on return, unless another has its role. A crash gives
 * DOCA_ERROR_DRIVER. */
DOCA_STABLE doca_error_t doca_pcc_start(struct doca_pcc* pcc);
/* Gives up the role. Another start begins with fresh device memory. */
DOCA_STABLE doca_error_t doca_pcc_stop(struct doca_pcc* pcc);
/* Returns when the state has changed, a signal handler has run, or `wait_time` seconds have passed.
 * A negative time is for ever. */
DOCA_STABLE doca_error_t doca_pcc_wait(struct doca_pcc* pcc, int wait_time);
/* After a positive wait has run out, and until the next, this gives DEACTIVATED. The program goes
 * on running (inferred). */
DOCA_STABLE doca_error_t doca_pcc_get_process_state(const struct doca_pcc* pcc,
                                                    doca_pcc_process_state_t* process_state);

/* ---- The mailbox ---- */

/* Without one, these give DOCA_ERROR_INITIALIZATION. */

DOCA_STABLE doca_error_t doca_pcc_set_mailbox(struct doca_pcc* pcc, uint32_t max_request_size,
                                              uint32_t max_response_size);
DOCA_STABLE doca_error_t doca_pcc_mailbox_get_request_buffer(struct doca_pcc* pcc,
                                                             void** request_buffer);
DOCA_STABLE doca_error_t doca_pcc_mailbox_get_response_buffer(struct doca_pcc* pcc,
                                                              void** response_buffer);
/* Runs doca_pcc_dev_user_mailbox_handle, whose result is `cb_ret_val`. */
DOCA_STABLE doca_error_t doca_pcc_mailbox_send(struct doca_pcc* pcc, uint32_t request_size,
                                               uint32_t* response_size, uint32_t* cb_ret_val);

/* ---- Resource files ---- */

/* The EUs that a resources file gives to the application `key`. */
DOCA_STABLE doca_error_t doca_pcc_resources_create(const char* key, const char* buffer, size_t size,
                                                   struct doca_pcc_resources** resources);
DOCA_STABLE doca_error_t doca_pcc_resources_get_num_eus(struct doca_pcc_resources* resources,
                                                        uint32_t* num_eus);
DOCA_STABLE doca_error_t doca_pcc_resources_get_eus(struct doca_pcc_resources* resources,
                                                    uint32_t num_eus, uint32_t* eus);
DOCA_STABLE doca_error_t doca_pcc_resources_destroy(struct doca_pcc_resources* resources);

/* ---- Probes ---- */

/* A slot holds a format that a reaction point sends, or a notification point catches. Slot 0 is
 * CCMAD at first. Choose a format before its options. */

DOCA_STABLE doca_error_t doca_pcc_set_ccmad_probe_packet_format(struct doca_pcc* pcc,
                                                                uint32_t probe_format_slot);
DOCA_STABLE doca_error_t doca_pcc_set_ifa1_probe_packet_format(struct doca_pcc* pcc,
                                                               uint32_t probe_format_slot);
DOCA_STABLE doca_error_t doca_pcc_set_ifa2_probe_packet_format(struct doca_pcc* pcc,
                                                               uint32_t probe_format_slot);
/* True if a notification point is to answer, and not the peer's NIC. */
DOCA_STABLE doca_error_t doca_pcc_rp_set_ccmad_remote_sw_handler(struct doca_pcc* pcc,
                                                                 uint32_t probe_format_slot,
                                                                 bool remote_sw_handler);
/* Up to 4 words (inferred), in one slot at most. */
DOCA_STABLE doca_error_t doca_pcc_rp_set_ccmad_custom_header_size(struct doca_pcc* pcc,
                                                                  uint32_t probe_format_slot,
                                                                  uint8_t size_in_dwords);
DOCA_STABLE doca_error_t doca_pcc_rp_set_ccmad_custom_header_location(
    struct doca_pcc* pcc, uint32_t probe_format_slot, doca_pcc_ccmad_custom_header_loc_t location);
/* Its top bit must be 1. It is 0xAAAAAAAABBBBBBBB at first. */
DOCA_STABLE doca_error_t doca_pcc_set_ifa1_probe_marker(struct doca_pcc* pcc,
                                                        uint32_t probe_format_slot,
                                                        uint64_t probe_marker);
/* The namespace: 4 bits, 0xF at first. */
DOCA_STABLE doca_error_t doca_pcc_rp_set_ifa2_gns(struct doca_pcc* pcc, uint32_t probe_format_slot,
                                                  uint8_t gns);
/* 0xFE at first. */
DOCA_STABLE doca_error_t doca_pcc_rp_set_ifa2_hop_limit(struct doca_pcc* pcc,
                                                        uint32_t probe_format_slot,
                                                        uint8_t hop_limit);
/* Leaves unanswered the probes whose namespace equals the value under the mask, unless that is 0.
 */
DOCA_STABLE doca_error_t doca_pcc_np_set_ifa2_gns_ignore(struct doca_pcc* pcc,
                                                         uint32_t probe_format_slot,
                                                         uint8_t ignore_mask, uint8_t ignore_value);
/* Answers the namespaces whose bits are set. Of this and the last call, the later counts. */
DOCA_STABLE doca_error_t doca_pcc_np_set_ifa2_gns_bitmap_mask_sel(struct doca_pcc* pcc,
                                                                  uint32_t probe_format_slot,
                                                                  uint16_t gns_bitmap_sel_mask);
/* Responses cross no router here, so any TTL but 0 arrives. */
DOCA_STABLE doca_error_t doca_pcc_np_set_resp_l3_ttl(struct doca_pcc* pcc, uint8_t ttl);
/* The clock of doca_pcc_np_dev_get_t2_ns and of the stamp below. */
DOCA_STABLE doca_error_t doca_pcc_np_set_ts_source(struct doca_pcc* pcc,
                                                   doca_pcc_np_ts_source_t ts_source);
/* Puts the time into this many low bits of the last word of each response. 0, at first, is none. */
DOCA_STABLE doca_error_t doca_pcc_np_set_resp_ts_size(struct doca_pcc* pcc, uint32_t size_in_bits);
/* That time is first shifted right, by up to 15 bits. */
DOCA_STABLE doca_error_t doca_pcc_np_set_resp_ts_resolution(struct doca_pcc* pcc, uint32_t shift);

/* ---- Output ---- */

/* Prints go to stdout, and so do traces unless one of the three calls for them says otherwise. */

/* Prints are written at once here, so none is lost whatever the size. */
DOCA_STABLE doca_error_t doca_pcc_set_print_buffer_size(struct doca_pcc* pcc, size_t buffer_size);
/* A fatal error on the device is also written to this file, as text, with the registers. */
DOCA_STABLE doca_error_t doca_pcc_set_dev_coredump_file(struct doca_pcc* pcc,
                                                        const char* file_name);
/* The printf formats of doca_pcc_dev_trace_5, ending with NULL. They are copied. */
DOCA_STABLE doca_error_t doca_pcc_set_trace_message(struct doca_pcc* pcc, char** trace_message);
DOCA_STABLE doca_error_t doca_pcc_trace_file_set(struct doca_pcc* pcc, const char* file_name);
/* The text is added for as long as it fits, with a final zero (inferred). */
DOCA_STABLE doca_error_t doca_pcc_trace_buf_set(struct doca_pcc* pcc, void* buffer,
                                                uint32_t buffer_size);
/* The handler gets the records unformatted, mostly on a thread of the library's. */
DOCA_STABLE doca_error_t doca_pcc_register_trace_handler(struct doca_pcc* pcc,
                                                         doca_pcc_trace_callback_t trace_handler,
                                                         void* ctx);
/* Tracing is on at the start. */
DOCA_STABLE doca_error_t doca_pcc_activate_tracer(struct doca_pcc* pcc);
DOCA_STABLE doca_error_t doca_pcc_deactivate_tracer(struct doca_pcc* pcc);
DOCA_STABLE doca_error_t doca_pcc_enable_debug(struct doca_pcc* pcc, bool enable);
/* If debugging is enabled, prints the state, and each flow's slot and rate. */
DOCA_STABLE doca_error_t doca_pcc_dump_debug(struct doca_pcc* pcc);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PCC_H_ */
