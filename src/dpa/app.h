#pragma once

#include <softdpa/app.h>

#include <cstdarg>
#include <span>
#include <vector>

#include "base/finding.h"
#include "dpa/api_words.h"
#include "isa/signature.h"

namespace softdpa::dpa {

/// How the host names a device function: the address of the stub that dpacc made for it.
using Stub = void (*)();

/// A program that dpacc linked into this process.
class App {
 public:
  /// Fails with invalid_value if `descriptor` is not dpacc's, or with unsupported_version.
  explicit App(const void* descriptor);

  const softdpa_app* descriptor() const { return descriptor_; }
  const isa::Image& image() const { return embedded_.image; }
  /// A wrong checksum is left for admit(), which knows whether to blame a signature.
  const isa::EmbeddedImage& embedded() const { return embedded_; }

  /// The index of a function. If it is not this app's or not of that kind, this raises
  /// wrong-function and fails with invalid_value.
  size_t find(Stub stub, isa::FunctionKind kind, FindingSink& findings,
              const ApiWords& words = doca_words) const;

  /// Takes a function's arguments, and gives the block that its thunk expects.
  std::vector<u8> pack(size_t function, va_list* arguments) const;

 private:
  const softdpa_app* descriptor_;
  isa::EmbeddedImage embedded_;
};

}  // namespace softdpa::dpa
