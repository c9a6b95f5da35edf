#include "dpa/app.h"

#include "base/status.h"
#include "dpa/linked_apps.h"

namespace softdpa::dpa {
namespace {

std::string_view image_and_signature(const softdpa_app& app) {
  static_assert(SOFTDPA_SIGNATURE_BYTES == isa::signature_room);
  return {app.image, app.image_size + (app.version >= 2 ? isa::signature_room : 0)};
}

const char* annotation_of(isa::FunctionKind kind) {
  return kind == isa::FunctionKind::rpc ? "__dpa_rpc__" : "__dpa_global__";
}

[[noreturn]] void refuse_function(FindingSink& findings, Finding finding) {
  findings.raise(finding.add("at", current_host_call()));
  fail(Status::invalid_value, "{}", finding.message);
}

}  // namespace

App::App(const void* descriptor)
    : descriptor_(checked_descriptor(descriptor)),
      embedded_(isa::read_embedded_image(image_and_signature(*descriptor_))) {
  if (descriptor_->function_count != image().functions.size()) {
    fail(Status::invalid_value, "the stubs of app {} do not match its image", image().app_name);
  }
}

size_t App::find(Stub stub, isa::FunctionKind kind, FindingSink& findings,
                 const ApiWords& words) const {
  if (stub == nullptr) fail(Status::invalid_value, "the device function is NULL");
  for (size_t index = 0; index < image().functions.size(); ++index) {
    if (descriptor_->functions[index].stub != stub) continue;
    const isa::Function& function = image().functions[index];
    if (function.kind == kind) return index;
    refuse_function(
        findings,
        {Rule::wrong_function,
         fmt::format("{} is marked {}, but this call needs {}", function.name,
                     annotation_of(function.kind), annotation_of(kind)),
         {},
         fmt::format("call an RPC with {}; launch a kernel, or give it to a thread", words.call)});
  }
  refuse_function(findings,
                  {Rule::wrong_function,
                   fmt::format("the function is not one of app {}", image().app_name),
                   {},
                   fmt::format("pass a function that was compiled with the app given to {}",
                               words.choose_app)});
}

std::vector<u8> App::pack(size_t function, va_list* arguments) const {
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= SOFTDPA_ARGUMENT_ALIGNMENT);
  std::vector<u8> block(image().functions[function].argument_bytes);
  descriptor_->functions[function].pack(block.data(), arguments);
  return block;
}

}  // namespace softdpa::dpa
