// What the families of services share.
#pragma once

#include <span>
#include <vector>

#include "dpa/activation.h"

namespace softdpa::dpa {

struct NamedService {
  std::string_view name;
  Service service;
};
using ServiceTable = std::vector<NamedService>;

ServiceTable buffer_services();
ServiceTable completion_services();
ServiceTable hash_table_services();
ServiceTable message_services();
ServiceTable output_services();
ServiceTable rdma_services();
ServiceTable rdmi_services();
ServiceTable sync_event_services();
ServiceTable thread_services();
ServiceTable verbs_services();

/// For a call that has to wait for the NIC, and holds its EU meanwhile.
inline const Reply try_again{.only_looked = true, .yields = true, .again = true};

void expect_role(const Activation& caller, Role role);
/// Raises wrong-device unless the caller has selected the context that a `kind` belongs to.
void expect_device(const Activation& caller, Extension owner, const char* kind);

template <class T>
std::shared_ptr<T> object(const Activation& caller, int argument = 0) {
  return caller.process().objects().get<T>(caller.argument(argument));
}

/// The first argument's object, of a kind that belongs to one context.
template <class T>
std::shared_ptr<T> resource(const Activation& caller) {
  std::shared_ptr<T> found = object<T>(caller);
  expect_device(caller, found->extension(), T::kind);
  return found;
}

template <class T>
void store_result(const Activation& caller, u64 address, T value) {
  engine::store_racy(
      reinterpret_cast<u64>(caller.access(address, sizeof value, engine::Access::write)), value);
}

/// An empty range may be anywhere.
std::span<const u8> guest_bytes(const Activation& caller, u64 address, u64 size);

template <class T>
T guest_struct(const Activation& caller, u64 address) {
  T value;
  std::memcpy(&value, caller.access(address, sizeof value, engine::Access::read), sizeof value);
  return value;
}

/// Most posts come in two forms, which name memory differently.
enum class Form { addresses, buffers };

/// Takes a post's arguments in turn.
class PostArguments {
 public:
  PostArguments(const Activation& caller, Form form, int first)
      : caller_(caller), form_(form), next_(first) {}

  template <class T>
  T take() {
    return static_cast<T>(caller_.argument(next_++));
  }
  /// An mmap and an address, or a buffer.
  MappedAddress take_memory();
  /// The length that follows addresses, or else that of the last buffer.
  u64 take_length() { return form_ == Form::addresses ? take<u64>() : buffer_length_; }
  /// A target, a source and a length.
  Copy take_copy() { return {take_memory(), take_memory(), take_length()}; }

  struct Flags {
    bool flush;
    bool report;
  };
  Flags take_flags();

 private:
  const Activation& caller_;
  const Form form_;
  int next_;
  u64 buffer_length_ = 0;
};

}  // namespace softdpa::dpa
