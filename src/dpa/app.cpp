#include "dpa/app.h"

#include "base/status.h"

namespace softdpa::dpa {
namespace {

const softdpa_app* checked_descriptor(const void* pointer) {
  const auto* descriptor = static_cast<const softdpa_app*>(pointer);
  if (descriptor == nullptr || descriptor->magic != SOFTDPA_APP_MAGIC) {
    fail(Status::invalid_value,
         "this is no app of softdpa's dpacc: declare `extern struct doca_dpa_app *NAME;`, or a "
         "flexio_app, with the name given to --app-name, and pass NAME");
  }
  return descriptor;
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
      image_(isa::read_image({descriptor_->image, descriptor_->image_size})) {
  if (descriptor_->function_count != image_.functions.size()) {
    fail(Status::invalid_value, "the stubs of app {} do not match its image", image_.app_name);
  }
}

size_t App::find(Stub stub, isa::FunctionKind kind, FindingSink& findings,
                 const ApiWords& words) const {
  if (stub == nullptr) fail(Status::invalid_value, "the device function is NULL");
  for (size_t index = 0; index < image_.functions.size(); ++index) {
    if (descriptor_->functions[index].stub != stub) continue;
    const isa::Function& function = image_.functions[index];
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
                   fmt::format("the function is not one of app {}", image_.app_name),
                   {},
                   fmt::format("pass a function that was compiled with the app given to {}",
                               words.choose_app)});
}

std::vector<u8> App::pack(size_t function, va_list* arguments) const {
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= SOFTDPA_ARGUMENT_ALIGNMENT);
  std::vector<u8> block(image_.functions[function].argument_bytes);
  descriptor_->functions[function].pack(block.data(), arguments);
  return block;
}

}  // namespace softdpa::dpa
