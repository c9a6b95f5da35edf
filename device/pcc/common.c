/* What both of PCC's device libraries have. */
#include <doca_pcc_dev_services.h>
#include <softdpa/pcc_dev_state.h>

struct softdpa_pcc_state softdpa_pcc_state;

unsigned int doca_pcc_dev_thread_rank(void) {
  return softdpa_pcc_state.rank;
}

uint32_t doca_pcc_dev_get_logical_ports(void) {
  return softdpa_pcc_state.live_ports;
}

uint32_t doca_pcc_dev_get_port_speed(uint32_t portid) {
  return portid < DOCA_PCC_DEV_MAX_NUM_PORTS ? softdpa_pcc_state.port_gbps[portid] : 0;
}

uint32_t doca_pcc_dev_get_port_planes(uint32_t portid) {
  return doca_pcc_dev_get_port_speed(portid) != 0;
}
