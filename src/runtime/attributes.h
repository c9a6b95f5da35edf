// The bodies of the calls that make and fill in attributes.
#pragma once

#include "runtime/doca_guard.h"

namespace softdpa {

template <class CType>
doca_error_t create_attributes(CType** attr, const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        CType*& result = required(attr);
        result = new CType;
      },
      call);
}

template <class CType, class Values, class T>
doca_error_t set_attribute(CType* attr, T Values::* field, std::type_identity_t<T> value,
                           const HostCall& call = SOFTDPA_CALLER) {
  return guarded([&] { live(attr).*field = value; }, call);
}

template <class CType, class Values, class T>
T attribute(const CType* attr, T Values::* field, const HostCall& call = SOFTDPA_CALLER) {
  return guarded_value<T>({}, [&] { return live(attr).*field; }, call);
}

}  // namespace softdpa
