#include <doca_dev.h>
#include <doca_version.h>
#include <fmt/core.h>
#include <libflexio/flexio.h>

#include <set>

#include "base/version.h"
#include "doca/device.h"
#include "printed.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

doca_dev* open_nth_device(uint32_t index) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  doca_dev* device = nullptr;
  EXPECT_EQ(doca_devinfo_create_list(&list, &count), DOCA_SUCCESS);
  EXPECT_LT(index, count);
  EXPECT_EQ(doca_dev_open(list[index], &device), DOCA_SUCCESS);
  EXPECT_EQ(doca_devinfo_destroy_list(list), DOCA_SUCCESS);
  return device;
}

TEST(Errors, EachHasItsOwnNameAndDescription) {
  std::set<std::string> texts;
  for (int code = 0; code <= DOCA_ERROR_DEVICE_FATAL_ERROR; ++code) {
    EXPECT_TRUE(texts.insert(doca_error_get_name(doca_error_t(code))).second) << code;
    EXPECT_TRUE(texts.insert(doca_error_get_descr(doca_error_t(code))).second) << code;
  }
  EXPECT_STREQ(doca_error_get_name(doca_error_t(18)), "DOCA_ERROR_BAD_STATE");
  doca_error_t first = DOCA_SUCCESS;
  for (const auto next : {DOCA_SUCCESS, DOCA_ERROR_FULL, DOCA_ERROR_EMPTY, DOCA_SUCCESS}) {
    DOCA_ERROR_PROPAGATE(first, next);
  }
  EXPECT_EQ(first, DOCA_ERROR_FULL);
}

TEST(Version, HeaderAndLibraryAgreeWithTheBuild) {
  EXPECT_STREQ(doca_version(), doca_api_version());
  EXPECT_STREQ(doca_version_runtime(), doca_api_version());
  EXPECT_EQ(fmt::format("{}.{}.{}", DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, DOCA_VERSION_PATCH),
            doca_version());
  static_assert(DOCA_VERSION_LTE_CURRENT(2, 10, 0) && !DOCA_VERSION_LTE_CURRENT(3, 6, 0));
}

TEST(Device, AnOpenOneOutlivesItsList) {
  doca_dev* const device = open_nth_device(1);
  const doca_devinfo* const info = doca_dev_as_devinfo(device);
  char text[DOCA_DEVINFO_IBDEV_NAME_SIZE];
  ASSERT_EQ(doca_devinfo_get_ibdev_name(info, text, sizeof text), DOCA_SUCCESS);
  EXPECT_STREQ(text, "mlx5_1");
  ASSERT_EQ(doca_devinfo_get_pci_addr_str(info, text), DOCA_SUCCESS);
  EXPECT_STREQ(text, "0000:03:00.1");
  uint8_t equal = 0;
  EXPECT_EQ(doca_devinfo_is_equal_pci_addr(info, "03:00.1", &equal), DOCA_SUCCESS);
  EXPECT_EQ(equal, 1);
  uint8_t address[DOCA_DEVINFO_IPV4_ADDR_SIZE];
  ASSERT_EQ(doca_devinfo_get_ipv4_addr(info, address, sizeof address), DOCA_SUCCESS);
  EXPECT_THAT(address, testing::ElementsAre(127, 0, 0, 2));
  EXPECT_EQ(doca_dev_close(device), DOCA_SUCCESS);
  EXPECT_EQ(doca_devinfo_get_pci_addr_str(info, text), DOCA_ERROR_INVALID_VALUE);
}

TEST(Device, IsClosedAsOftenAsItWasOpened) {
  doca_dev* const device = open_nth_device(0);
  doca_dev* again = nullptr;
  ASSERT_EQ(doca_dev_open(doca_dev_as_devinfo(device), &again), DOCA_SUCCESS);
  EXPECT_EQ(again, device);
  EXPECT_EQ(doca_dev_close(device), DOCA_SUCCESS);
  EXPECT_EQ(doca_dev_close(device), DOCA_SUCCESS);
  EXPECT_EQ(doca_dev_close(device), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_dev_as_devinfo(device), nullptr);
}

TEST(Device, StaysOpenWhileSomethingUsesIt) {
  doca_dev* const device = open_nth_device(0);
  auto use = std::make_unique<doca::Use>(live(device).users(), "test object");
  EXPECT_THAT(printed_by([&] { EXPECT_EQ(doca_dev_close(device), DOCA_ERROR_IN_USE); }).err,
              HasSubstr("lifecycle: doca_dev_close: mlx5_0 is still used by a test object"));
  use.reset();
  EXPECT_EQ(doca_dev_close(device), DOCA_SUCCESS);
}

TEST(Device, BadArgumentsAreRefusedAndExplained) {
  const doca_devinfo* const info = doca_dev_as_devinfo(open_nth_device(0));
  char small[6];
  uint8_t equal = 0;
  const Outcome printed = printed_by([&] {
    EXPECT_EQ(doca_devinfo_get_ibdev_name(info, small, sizeof small), DOCA_ERROR_INVALID_VALUE);
    EXPECT_EQ(doca_devinfo_is_equal_pci_addr(info, "3", &equal), DOCA_ERROR_INVALID_VALUE);
    EXPECT_EQ(doca_devinfo_create_list(nullptr, nullptr), DOCA_ERROR_INVALID_VALUE);
    EXPECT_EQ(doca_devinfo_destroy_list(nullptr), DOCA_ERROR_INVALID_VALUE);
  });
  EXPECT_THAT(printed.err, HasSubstr("doca_devinfo_get_ibdev_name: the buffer has 6 bytes, and 7"));
}

TEST(Device, ABadSettingIsABadConfiguration) {
  setenv("SOFTDPA_EUS", "0", 1);
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  EXPECT_EQ(doca_devinfo_create_list(&list, &count), DOCA_ERROR_BAD_CONFIG);
}

TEST(Representors, TheHostHasNone) {
  doca_dev* const device = open_nth_device(0);
  uint8_t supported = 1;
  doca_devinfo_rep_cap_is_filter_net_supported(doca_dev_as_devinfo(device), &supported);
  EXPECT_EQ(supported, 0);
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  EXPECT_EQ(doca_devinfo_rep_create_list(device, DOCA_DEVINFO_REP_FILTER_NET, &list, &count),
            DOCA_ERROR_NOT_SUPPORTED);
}

TEST(Representors, TheArmSideOpensThem) {
  setenv("SOFTDPA_SIDE", "dpu", 1);
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  ASSERT_EQ(
      doca_devinfo_rep_create_list(open_nth_device(0), DOCA_DEVINFO_REP_FILTER_NET, &list, &count),
      DOCA_SUCCESS);
  ASSERT_EQ(count, 2U);
  doca_dev_rep* representor = nullptr;
  ASSERT_EQ(doca_dev_rep_open(list[0], &representor), DOCA_SUCCESS);
  EXPECT_EQ(doca_devinfo_rep_destroy_list(list), DOCA_SUCCESS);
  char name[DOCA_DEVINFO_REP_IFACE_NAME_SIZE] = "";
  doca_devinfo_rep_get_iface_name(doca_dev_rep_as_devinfo(representor), name, sizeof name);
  EXPECT_STREQ(name, "pf0hpf");
  EXPECT_EQ(doca_dev_rep_close(representor), DOCA_SUCCESS);
}

TEST(FlexIo, TheVersionIsSetOnce) {
  EXPECT_EQ(flexio_version_set(FLEXIO_CURRENT_VERSION + 1), FLEXIO_STATUS_FAILED);
  EXPECT_EQ(flexio_version_set(FLEXIO_VER(25, 4, 0)), FLEXIO_STATUS_SUCCESS);
  EXPECT_EQ(flexio_version_set(FLEXIO_VER(25, 4, 0)), FLEXIO_STATUS_SUCCESS);
  EXPECT_EQ(flexio_version_set(FLEXIO_VER(25, 10, 0)), FLEXIO_STATUS_FAILED);
}

TEST(FlexIo, ReadsResourcesFromABufferWithNoFinalZero) {
  const std::string_view text = "app: {affinity_EUs: [4-6]}]]";
  flexio_resource* resource = nullptr;
  EXPECT_EQ(flexio_resources_create("x", text.data(), text.size() - 2, &resource),
            FLEXIO_STATUS_FAILED);
  ASSERT_EQ(flexio_resources_create("app", text.data(), text.size() - 2, &resource),
            FLEXIO_STATUS_SUCCESS);
  ASSERT_EQ(flexio_resources_get_eus_num(resource), 3);
  EXPECT_EQ(flexio_resources_get_eus(resource)[2], 6U);
  EXPECT_EQ(flexio_resources_get_eugs_num(resource), 0);
  EXPECT_EQ(flexio_resources_destroy(resource), FLEXIO_STATUS_SUCCESS);
  EXPECT_EQ(flexio_resources_get_eus_num(resource), -1);
}

}  // namespace
}  // namespace softdpa::test
