// Opaque C handles. The C struct is defined as a base of the class behind it,
//
//   struct doca_dev : softdpa::Handle<softdpa::doca::Device> {};
//   class Device : public doca_dev { ... };
//
// so an object converts to its handle implicitly, and live() converts back after checking it.
#pragma once

#include <atomic>
#include <string_view>

#include "base/status.h"
#include "base/types.h"

namespace softdpa {

/// Deleted objects keep their memory for a while, so that a stale handle is refused, not followed.
/// (std::make_shared bypasses this: use std::make_unique.)
struct Quarantined {
  static void* operator new(size_t size);
  static void operator delete(void* memory);
};

template <class T>
class Handle : public Quarantined {
 public:
  using Object = T;

  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  bool handle_is_live() const { return tag_.load(std::memory_order_relaxed) == type_tag(); }

 protected:
  ~Handle() { tag_.store(0, std::memory_order_relaxed); }

 private:
  /// A hash of T's name, which unlike an address is the same in every library.
  static consteval u32 type_tag() {
    u32 hash = 2166136261;
    for (const char c : std::string_view(__PRETTY_FUNCTION__)) hash = (hash ^ c) * 16777619;
    return hash | 1;
  }

  std::atomic<u32> tag_ = type_tag();
};

[[noreturn]] void refuse_handle(const void* handle);

/// The object behind a handle. Fails with invalid_value if it is null, destroyed or of another
/// kind. C's const says nothing about the object, so it is dropped.
template <class CType>
typename CType::Object& live(const CType* handle) {
  if (handle == nullptr || !handle->handle_is_live()) refuse_handle(handle);
  return *static_cast<typename CType::Object*>(const_cast<CType*>(handle));
}

/// Like live(), but null is allowed.
template <class CType>
typename CType::Object* live_or_null(const CType* handle) {
  return handle == nullptr ? nullptr : &live(handle);
}

/// What a pointer argument points to. Fails with invalid_value if it is null.
template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) fail(Status::invalid_value, "a pointer argument is NULL");
  return *pointer;
}

}  // namespace softdpa
