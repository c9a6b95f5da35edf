#include <doca_dev.h>

#include "base/text.h"
#include "doca/output.h"
#include "runtime/card.h"
#include "runtime/devices.h"
#include "runtime/doca_guard.h"

using namespace softdpa;
using doca::copy_bytes;
using doca::copy_text;

namespace {

template <class Info, class CType>
void publish_list(doca::Catalogue<Info>& catalogue, std::vector<std::unique_ptr<Info>> infos,
                  CType*** list, uint32_t* count) {
  CType**& result = required(list);
  required(count) = infos.size();
  result = catalogue.publish(std::move(infos));
}

bool has_pci_address(const card::Function& function, const char* text) {
  const auto address = card::parse_pci_address(&required(text));
  if (!address) {
    fail(Status::invalid_value, "'{}' is not a PCI address like 0000:03:00.0", printable(text));
  }
  return function.pci == address;
}

doca_pci_func_type pci_type_of(const card::Function& function) {
  static_assert(int{DOCA_PCI_FUNC_TYPE_SF} == static_cast<int>(card::FunctionType::sf));
  return static_cast<doca_pci_func_type>(function.type);
}

}  // namespace

doca_error_t doca_devinfo_create_list(doca_devinfo*** dev_list, uint32_t* nb_devs) {
  return guarded([&] {
    publish_list(runtime::devices(), doca::describe_devices(runtime::card()), dev_list, nb_devs);
  });
}

doca_error_t doca_devinfo_destroy_list(doca_devinfo** dev_list) {
  return guarded([&] { runtime::devices().destroy_list(dev_list); });
}

doca_error_t doca_dev_open(doca_devinfo* devinfo, doca_dev** dev) {
  return guarded([&] {
    doca_dev*& result = required(dev);
    result = &runtime::devices().open(live(devinfo));
  });
}

doca_error_t doca_dev_close(doca_dev* dev) {
  return guarded([&] {
    if (dev != nullptr) runtime::devices().close(live(dev));
  });
}

doca_devinfo* doca_dev_as_devinfo(const doca_dev* dev) {
  return guarded_value<doca_devinfo*>(nullptr, [&] { return &live(dev).info(); });
}

doca_error_t doca_devinfo_get_ibdev_name(const doca_devinfo* devinfo, char* ibdev_name,
                                         uint32_t size) {
  return guarded([&] { copy_text(live(devinfo).function().name, ibdev_name, size); });
}

doca_error_t doca_devinfo_get_iface_name(const doca_devinfo* devinfo, char* iface_name,
                                         uint32_t size) {
  return guarded([&] { copy_text(live(devinfo).function().interface, iface_name, size); });
}

doca_error_t doca_devinfo_get_iface_index(const doca_devinfo* devinfo, uint32_t* iface_index) {
  return guarded([&] { required(iface_index) = live(devinfo).function().interface_index; });
}

doca_error_t doca_devinfo_get_pci_addr_str(const doca_devinfo* devinfo, char* pci_addr_str) {
  return guarded([&] {
    copy_text(to_string(live(devinfo).function().pci), pci_addr_str, DOCA_DEVINFO_PCI_ADDR_SIZE);
  });
}

doca_error_t doca_devinfo_is_equal_pci_addr(const doca_devinfo* devinfo, const char* pci_addr_str,
                                            uint8_t* is_equal) {
  return guarded(
      [&] { required(is_equal) = has_pci_address(live(devinfo).function(), pci_addr_str); });
}

doca_error_t doca_devinfo_get_pci_func_type(const doca_devinfo* devinfo,
                                            doca_pci_func_type* pci_func_type) {
  return guarded([&] { required(pci_func_type) = pci_type_of(live(devinfo).function()); });
}

doca_error_t doca_devinfo_get_sf_index(const doca_devinfo* devinfo, uint32_t* sf_index) {
  return guarded([&] {
    const card::Function& function = live(devinfo).function();
    if (function.type != card::FunctionType::sf) return Status::not_supported;
    required(sf_index) = function.sf_index;
    return Status::ok;
  });
}

doca_error_t doca_devinfo_get_mac_addr(const doca_devinfo* devinfo, uint8_t* mac_addr,
                                       uint32_t size) {
  return guarded([&] { copy_bytes(live(devinfo).function().mac(), mac_addr, size); });
}

doca_error_t doca_devinfo_get_ipv4_addr(const doca_devinfo* devinfo, uint8_t* ipv4_addr,
                                        uint32_t size) {
  return guarded([&] { copy_bytes(live(devinfo).function().shown_ipv4(), ipv4_addr, size); });
}

doca_error_t doca_devinfo_get_ipv6_addr(const doca_devinfo* devinfo, uint8_t* ipv6_addr,
                                        uint32_t size) {
  return guarded([&] { copy_bytes(live(devinfo).function().shown_ipv6(), ipv6_addr, size); });
}

doca_error_t doca_devinfo_get_lid(const doca_devinfo* devinfo, uint16_t* lid) {
  return guarded([&] {
    live(devinfo);
    required(lid) = 0;
  });
}

doca_error_t doca_devinfo_get_vhca_id(const doca_devinfo* devinfo, uint16_t* vhca_id) {
  return guarded([&] { required(vhca_id) = live(devinfo).function().vhca_id; });
}

doca_error_t doca_devinfo_get_active_rate(const doca_devinfo* devinfo, uint64_t* active_rate) {
  return guarded([&] { required(active_rate) = live(devinfo).card().model().bits_per_second; });
}

doca_error_t doca_devinfo_cap_is_hotplug_manager_supported(const doca_devinfo* devinfo,
                                                           uint8_t* is_hotplug_manager) {
  return guarded([&] {
    required(is_hotplug_manager) =
        live(devinfo).lists_representors(DOCA_DEVINFO_REP_FILTER_EMULATED);
  });
}

doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(const doca_devinfo* devinfo,
                                                          uint8_t* filter_all_supported) {
  return guarded([&] {
    required(filter_all_supported) = live(devinfo).lists_representors(DOCA_DEVINFO_REP_FILTER_ALL);
  });
}

doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(const doca_devinfo* devinfo,
                                                          uint8_t* filter_net_supported) {
  return guarded([&] {
    required(filter_net_supported) = live(devinfo).lists_representors(DOCA_DEVINFO_REP_FILTER_NET);
  });
}

doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(const doca_devinfo* devinfo,
                                                               uint8_t* filter_emulated_supported) {
  return guarded([&] {
    required(filter_emulated_supported) =
        live(devinfo).lists_representors(DOCA_DEVINFO_REP_FILTER_EMULATED);
  });
}

doca_error_t doca_devinfo_rep_create_list(doca_dev* dev, int filter,
                                          doca_devinfo_rep*** dev_list_rep, uint32_t* nb_devs_rep) {
  return guarded([&] {
    publish_list(runtime::representors(), doca::describe_representors(live(dev).info(), filter),
                 dev_list_rep, nb_devs_rep);
  });
}

doca_error_t doca_devinfo_rep_destroy_list(doca_devinfo_rep** dev_list_rep) {
  return guarded([&] { runtime::representors().destroy_list(dev_list_rep); });
}

doca_error_t doca_dev_rep_open(doca_devinfo_rep* devinfo, doca_dev_rep** dev_rep) {
  return guarded([&] {
    doca_dev_rep*& result = required(dev_rep);
    result = &runtime::representors().open(live(devinfo));
  });
}

doca_error_t doca_dev_rep_close(doca_dev_rep* dev) {
  return guarded([&] { runtime::representors().close(live(dev)); });
}

doca_devinfo_rep* doca_dev_rep_as_devinfo(doca_dev_rep* dev_rep) {
  return guarded_value<doca_devinfo_rep*>(nullptr, [&] { return &live(dev_rep).info(); });
}

doca_error_t doca_devinfo_rep_get_vuid(const doca_devinfo_rep* devinfo_rep, char* rep_vuid,
                                       uint32_t size) {
  return guarded([&] { copy_text(live(devinfo_rep).representor().vuid, rep_vuid, size); });
}

doca_error_t doca_devinfo_rep_get_pci_addr_str(const doca_devinfo_rep* devinfo_rep,
                                               char* pci_addr_str) {
  return guarded([&] {
    copy_text(to_string(live(devinfo_rep).function().pci), pci_addr_str,
              DOCA_DEVINFO_REP_PCI_ADDR_SIZE);
  });
}

doca_error_t doca_devinfo_rep_is_equal_pci_addr(const doca_devinfo_rep* devinfo_rep,
                                                const char* pci_addr_str, uint8_t* is_equal) {
  return guarded(
      [&] { required(is_equal) = has_pci_address(live(devinfo_rep).function(), pci_addr_str); });
}

doca_error_t doca_devinfo_rep_get_pci_func_type(const doca_devinfo_rep* devinfo_rep,
                                                doca_pci_func_type* pci_func_type) {
  return guarded([&] { required(pci_func_type) = pci_type_of(live(devinfo_rep).function()); });
}

doca_error_t doca_devinfo_rep_get_vhca_id(const doca_devinfo_rep* devinfo_rep, uint16_t* vhca_id) {
  return guarded([&] { required(vhca_id) = live(devinfo_rep).function().vhca_id; });
}

doca_error_t doca_devinfo_rep_get_is_hotplug(const doca_devinfo_rep* devinfo_rep,
                                             uint8_t* is_hotplug) {
  return guarded([&] {
    live(devinfo_rep);
    required(is_hotplug) = 0;
  });
}

doca_error_t doca_devinfo_rep_get_iface_name(const doca_devinfo_rep* devinfo_rep, char* iface_name,
                                             uint32_t size) {
  return guarded([&] { copy_text(live(devinfo_rep).representor().interface, iface_name, size); });
}

doca_error_t doca_devinfo_rep_get_iface_index(const doca_devinfo_rep* devinfo_rep,
                                              uint32_t* iface_index) {
  return guarded([&] { required(iface_index) = live(devinfo_rep).representor().interface_index; });
}
