#pragma once

#include "card/home.h"

namespace softdpa::card {

void* map_shared_file(Home& home, std::string_view name, size_t size);
void unmap_shared_file(void* memory, size_t size);

/// A struct of atomics in a file under the home, which all processes map. It is zero at first and
/// outlives them, so any of them may have been killed at any point. `name` ends with the version of
/// its layout.
template <class T>
class SharedFile : Pinned {
 public:
  SharedFile(Home& home, std::string_view name)
      : contents_(static_cast<T*>(map_shared_file(home, name, sizeof(T)))) {}
  ~SharedFile() { unmap_shared_file(contents_, sizeof(T)); }

  T& operator*() const { return *contents_; }
  T* operator->() const { return contents_; }

 private:
  T* const contents_;
};

}  // namespace softdpa::card
