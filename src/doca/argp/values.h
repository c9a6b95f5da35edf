#pragma once

#include <deque>
#include <functional>
#include <variant>

#include "doca/argp/model.h"
#include "doca/device.h"

namespace softdpa::doca::argp {

/// Where the devices that options name come from.
struct DeviceSource {
  /// Only called if there is such an option.
  std::function<const card::Card&()> card;
  Catalogue<DeviceInfo>& devices;
  Catalogue<RepresentorInfo>& representors;
};

/// Turns arguments into what their callbacks are given, and keeps that alive.
class Values : Pinned {
 public:
  explicit Values(DeviceSource source) : source_(std::move(source)) {}
  ~Values();

  /// Fails if the text is not of the parameter's type, or names no device. Opens nothing.
  void check(const Argument& argument) const;
  void* make(const Argument& argument);

  doca_argp_dev_open_cb_t open_callback = nullptr;
  void* open_context = nullptr;

 private:
  doca_argp_device_ctx open_device(const card::Function& function, std::string_view devargs);
  doca_argp_device_rep_ctx open_representor(std::string_view text);

  template <class T>
  T& keep(T value) {
    return std::get<T>(kept_.emplace_back(std::move(value)));
  }

  DeviceSource source_;
  doca_devinfo** device_list_ = nullptr;
  std::map<const card::Function*, doca_dev*> opened_by_callback_;
  std::deque<std::variant<std::string, i64, double, doca_argp_device_ctx, doca_argp_device_rep_ctx>>
      kept_;
};

/// Fails with invalid_value unless the text is true or false.
bool parse_boolean(const Argument& argument);

}  // namespace softdpa::doca::argp
