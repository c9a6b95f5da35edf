#include <softdpa_gpi.h>

#include "doca/gpi/gpi.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"
#include "runtime/nic.h"

using namespace softdpa;

doca_error_t doca_gpi_create(doca_dev* dev, doca_gpi** gpi) {
  return guarded([&] {
    auto*& result = required(gpi);
    result = new doca::Gpi(runtime::nic(), live(dev));
  });
}

doca_error_t doca_gpi_destroy(doca_gpi* gpi) {
  return guarded([&] { live(gpi).destroy(); });
}

doca_error_t doca_gpi_set_num_domains(doca_gpi* gpi, uint32_t num) {
  return guarded([&] { live(gpi).configure().domains = num; });
}

doca_error_t doca_gpi_set_gid_index(doca_gpi* gpi, uint32_t gid_index) {
  return guarded([&] { live(gpi).configure().gid_index = gid_index; });
}

doca_error_t doca_gpi_set_port_num(doca_gpi* gpi, uint16_t port_num) {
  return guarded([&] { live(gpi).configure().port = port_num; });
}

doca_error_t doca_gpi_set_enable_err_monitor(doca_gpi* gpi, uint8_t enable) {
  return guarded([&] { live(gpi).configure().error_monitor = enable; });
}

doca_error_t doca_gpi_get_dpa(doca_gpi* gpi, doca_dpa** dpa) {
  return guarded([&] {
    auto*& result = required(dpa);
    result = &live(gpi).own_dpa(runtime::dpa_machine());
  });
}

doca_error_t doca_gpi_start(doca_gpi* gpi) {
  return guarded([&] { live(gpi).start(); });
}

doca_error_t doca_gpi_stop(doca_gpi* gpi) {
  return guarded([&] { live(gpi).stop(); });
}

int softdpa_gpi_run_nic() {
  return guarded_value(0, [] { return runtime::nic().poll(); });
}
