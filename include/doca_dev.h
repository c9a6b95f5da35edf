/* Finding and opening devices. Library: doca-common.
 *
 * A doca_devinfo describes one function of the card, and a doca_dev is that function opened. On the
 * Arm side, a doca_devinfo_rep and a doca_dev_rep are the same for a representor. Every call is
 * safe from any thread, and returns DOCA_ERROR_INVALID_VALUE for a NULL pointer, a handle that is
 * no longer valid or a buffer that is too small. */
#ifndef DOCA_DEV_H_
#define DOCA_DEV_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_dev_rep;
struct doca_devinfo;
struct doca_devinfo_rep;

/* Buffer sizes. Those for text count the final zero. */
#define DOCA_DEVINFO_IBDEV_NAME_SIZE 64
#define DOCA_DEVINFO_IFACE_NAME_SIZE 256
#define DOCA_DEVINFO_IPV4_ADDR_SIZE 4
#define DOCA_DEVINFO_IPV6_ADDR_SIZE 16
#define DOCA_DEVINFO_MAC_ADDR_SIZE 6
#define DOCA_DEVINFO_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_PCI_BDF_SIZE 8
#define DOCA_DEVINFO_VUID_SIZE 128
#define DOCA_DEVINFO_REP_IFACE_NAME_SIZE 256
#define DOCA_DEVINFO_REP_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_REP_PCI_BDF_SIZE 8
#define DOCA_DEVINFO_REP_VUID_SIZE 128

enum doca_devinfo_rep_filter {
  DOCA_DEVINFO_REP_FILTER_ALL = 0,
  DOCA_DEVINFO_REP_FILTER_NET = 1 << 1,
  DOCA_DEVINFO_REP_FILTER_EMULATED = 1 << 2
};

/* Lists the functions of this side of the card. DOCA_ERROR_BAD_CONFIG: a setting is wrong. */
DOCA_STABLE doca_error_t doca_devinfo_create_list(struct doca_devinfo*** dev_list,
                                                  uint32_t* nb_devs);

/* Frees a list. Entries that have been opened stay valid until they are closed. */
DOCA_STABLE doca_error_t doca_devinfo_destroy_list(struct doca_devinfo** dev_list);

/* Opening an entry again gives the same device, which must then be closed as many times. */
DOCA_STABLE doca_error_t doca_dev_open(struct doca_devinfo* devinfo, struct doca_dev** dev);

/* DOCA_ERROR_IN_USE: an object made on the device still exists. The device then stays open. */
DOCA_STABLE doca_error_t doca_dev_close(struct doca_dev* dev);

/* Valid while the device is open. NULL if it is not. */
DOCA_STABLE struct doca_devinfo* doca_dev_as_devinfo(const struct doca_dev* dev);

/* Such as "mlx5_0". */
DOCA_STABLE doca_error_t doca_devinfo_get_ibdev_name(const struct doca_devinfo* devinfo,
                                                     char* ibdev_name, uint32_t size);

/* The name and the index that a card's network interface would have. The kernel knows neither. */
DOCA_STABLE doca_error_t doca_devinfo_get_iface_name(const struct doca_devinfo* devinfo,
                                                     char* iface_name, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_iface_index(const struct doca_devinfo* devinfo,
                                                      uint32_t* iface_index);

/* Such as "0000:03:00.0", in a buffer of DOCA_DEVINFO_PCI_ADDR_SIZE. */
DOCA_STABLE doca_error_t doca_devinfo_get_pci_addr_str(const struct doca_devinfo* devinfo,
                                                       char* pci_addr_str);

/* Compares with "0000:03:00.0" or "03:00.0". Any other form is an invalid value. */
DOCA_STABLE doca_error_t doca_devinfo_is_equal_pci_addr(const struct doca_devinfo* devinfo,
                                                        const char* pci_addr_str,
                                                        uint8_t* is_equal);

DOCA_STABLE doca_error_t doca_devinfo_get_pci_func_type(const struct doca_devinfo* devinfo,
                                                        enum doca_pci_func_type* pci_func_type);

/* DOCA_ERROR_NOT_SUPPORTED: the function is no subfunction (inferred). */
DOCA_STABLE doca_error_t doca_devinfo_get_sf_index(const struct doca_devinfo* devinfo,
                                                   uint32_t* sf_index);

/* Addresses, in network byte order. The IPv6 one is link-local. */
DOCA_STABLE doca_error_t doca_devinfo_get_mac_addr(const struct doca_devinfo* devinfo,
                                                   uint8_t* mac_addr, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_ipv4_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv4_addr, uint32_t size);
DOCA_STABLE doca_error_t doca_devinfo_get_ipv6_addr(const struct doca_devinfo* devinfo,
                                                    uint8_t* ipv6_addr, uint32_t size);

/* Always 0: the ports are Ethernet. */
DOCA_STABLE doca_error_t doca_devinfo_get_lid(const struct doca_devinfo* devinfo, uint16_t* lid);

DOCA_STABLE doca_error_t doca_devinfo_get_vhca_id(const struct doca_devinfo* devinfo,
                                                  uint16_t* vhca_id);

/* The port's nominal speed, in bits a second. */
DOCA_STABLE doca_error_t doca_devinfo_get_active_rate(const struct doca_devinfo* devinfo,
                                                      uint64_t* active_rate);

/* Always 0: softdpa emulates no PCI devices. */
DOCA_STABLE doca_error_t doca_devinfo_cap_is_hotplug_manager_supported(
    const struct doca_devinfo* devinfo, uint8_t* is_hotplug_manager);

/* Whether doca_devinfo_rep_create_list takes the filter. The PFs of the Arm side take ALL and NET.
 */
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_all_supported);
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_net_supported);
DOCA_STABLE doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(
    const struct doca_devinfo* devinfo, uint8_t* filter_emulated_supported);

/* Lists the representors under `dev`. DOCA_ERROR_NOT_SUPPORTED: it does not take this filter. */
DOCA_STABLE doca_error_t doca_devinfo_rep_create_list(struct doca_dev* dev, int filter,
                                                      struct doca_devinfo_rep*** dev_list_rep,
                                                      uint32_t* nb_devs_rep);

/* These four work as their namesakes for devices do. */
DOCA_STABLE doca_error_t doca_devinfo_rep_destroy_list(struct doca_devinfo_rep** dev_list_rep);
DOCA_STABLE doca_error_t doca_dev_rep_open(struct doca_devinfo_rep* devinfo,
                                           struct doca_dev_rep** dev_rep);
DOCA_STABLE doca_error_t doca_dev_rep_close(struct doca_dev_rep* dev);
DOCA_STABLE struct doca_devinfo_rep* doca_dev_rep_as_devinfo(struct doca_dev_rep* dev_rep);

/* These describe the function that is represented. */
DOCA_STABLE doca_error_t doca_devinfo_rep_get_vuid(const struct doca_devinfo_rep* devinfo_rep,
                                                   char* rep_vuid, uint32_t size);
DOCA_STABLE doca_error_t
doca_devinfo_rep_get_pci_addr_str(const struct doca_devinfo_rep* devinfo_rep, char* pci_addr_str);
DOCA_STABLE doca_error_t doca_devinfo_rep_is_equal_pci_addr(
    const struct doca_devinfo_rep* devinfo_rep, const char* pci_addr_str, uint8_t* is_equal);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_pci_func_type(
    const struct doca_devinfo_rep* devinfo_rep, enum doca_pci_func_type* pci_func_type);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_vhca_id(const struct doca_devinfo_rep* devinfo_rep,
                                                      uint16_t* vhca_id);
DOCA_STABLE doca_error_t doca_devinfo_rep_get_is_hotplug(const struct doca_devinfo_rep* devinfo_rep,
                                                         uint8_t* is_hotplug);

/* The representor's own interface, such as "pf0hpf". */
DOCA_STABLE doca_error_t doca_devinfo_rep_get_iface_name(const struct doca_devinfo_rep* devinfo_rep,
                                                         char* iface_name, uint32_t size);
DOCA_STABLE doca_error_t
doca_devinfo_rep_get_iface_index(const struct doca_devinfo_rep* devinfo_rep, uint32_t* iface_index);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DEV_H_ */
