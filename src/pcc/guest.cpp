#include "pcc/guest.h"

#include <algorithm>
#include <cstring>

#include "dpa/activation.h"
#include "dpa/diagnosis.h"

namespace softdpa::pcc {
namespace {

/// A tenth of a second on a card, where a handler has microseconds.
constexpr i64 handler_budget = 200'000'000;
constexpr i64 trap_cost = 1000;

/// Shows one call of a handler to the machine's instruments, as an activation of one slice.
class ObservedCall : Pinned {
 public:
  ObservedCall(dpa::ProcessObserver& process, const char* name, engine::Hart& hart)
      : function_{{hart.pc}, name},
        job_{dpa::Role::rpc, &function_},
        observer_(process.observe(job_)),
        hart_(hart) {
    hart.observer = observer_.get();
    observer_->begin_slice(hart);
  }

  ~ObservedCall() {
    observer_->end_slice(std::nullopt);
    hart_.observer = nullptr;
  }

 private:
  const dpa::Program::Function function_;
  const dpa::Job job_;
  const std::unique_ptr<dpa::ThreadObserver> observer_;
  engine::Hart& hart_;
};

}  // namespace

Guest::Guest(dpa::Machine& machine, const isa::Image& image, Surroundings& surroundings,
             u32 threads, Service (*own_service)(std::string_view name))
    : surroundings_(surroundings),
      process_(dpa::Process::create(machine, image, {})),
      app_name_(image.app_name),
      threads_(std::max(threads, 1U)) {
  const isa::DeviceElf& elf = process_->program().elf();
  for (const isa::Import& stub : elf.imports()) {
    const Service common = find_common_service(stub.name);
    services_[stub.address] = {stub.name, common != nullptr ? common : own_service(stub.name)};
  }
  if (const isa::Symbol* const symbol = elf.find_symbol("softdpa_pcc_state")) {
    if (symbol->address % 8 != 0 ||
        !engine::is_static(elf, {symbol->address, sizeof *state_}, engine::Access::write))
      fail(Status::invalid_value, "app {} has a damaged PCC library", app_name_);
    state_ = reinterpret_cast<softdpa_pcc_state*>(process_->memory().host(symbol->address));
  }
  const u64 stack = process_->take_stack();
  if (stack == 0) fail(Status::no_memory, "there is no memory left for the stack of {}", app_name_);
  stack_top_ = stack + align_up(isa::stack_bytes, 16);
  hart_.stack_low = stack_top_ - isa::stack_bytes;
  publish_ports();
}

Guest::~Guest() {
  process_->halt();
}

Guest::Handler Guest::find_handler(const char* name) const {
  const isa::Symbol* const symbol = process_->program().elf().find_symbol(name);
  return {name, symbol != nullptr ? symbol->address : 0};
}

Guest::Handler Guest::need_handler(const char* name, std::string_view role) const {
  const Handler handler = find_handler(name);
  if (handler.address == 0)
    fail(Status::invalid_value, "app {} is no {}: it does not define {}", app_name_, role, name);
  return handler;
}

std::optional<u64> Guest::call(const Handler& handler, std::initializer_list<u64> arguments) {
  if (crashed_) return std::nullopt;
  std::ranges::copy(arguments, &hart_.x[isa::a0]);
  hart_.x[isa::sp] = stack_top_;
  hart_.x[isa::ra] = engine::exit_address;
  hart_.pc = handler.address;
  running_ = handler.name;
  std::unique_ptr<ObservedCall> observed;
  if (dpa::ProcessObserver* const observer = process_->observer()) [[unlikely]]
    observed = std::make_unique<ObservedCall>(*observer, handler.name, hart_);
  const engine::Engine& engine = process_->program().engine();
  for (i64 budget = handler_budget;; budget -= trap_cost) {
    const engine::Stop stop =
        budget > 0 ? engine.run(hart_, process_->memory(), budget) : engine::Stop::budget;
    if (stop == engine::Stop::returned) return hart_.x[isa::a0];
    if (!resume(stop)) return std::nullopt;
  }
}

bool Guest::resume(engine::Stop stop) {
  try {
    if (stop == engine::Stop::budget) {
      throw dpa::DeviceError(
          {Rule::pcc_handler_stuck,
           fmt::format("{} has not returned after {} million instructions", running_,
                       handler_budget / 1'000'000),
           {},
           "a handler must return within microseconds; keep state, and go on at the next event"});
    }
    if (stop == engine::Stop::service && services_.contains(hart_.pc)) {
      serve();
      return true;
    }
    if (stop != engine::Stop::fault) hart_.fault = {engine::FaultKind::illegal_instruction};
    Finding finding = dpa::diagnose_fault(*process_, hart_, running_);
    if (hart_.fault.kind == engine::FaultKind::access) explain(finding, hart_.fault.address);
    crash(std::move(finding));
  } catch (const dpa::DeviceError& error) {
    crash(error.finding);
  }
  return false;
}

void Guest::serve() {
  const auto& [name, service] = services_.at(hart_.pc);
  if (service == nullptr) {
    throw dpa::DeviceError({Rule::wrong_function,
                            fmt::format("{} calls {}", running_, name),
                            {},
                            "that call is not for PCC programs of this role"});
  }
  hart_.x[isa::a0] = service(*this);
  const u64 next = hart_.pc + process_->program().engine().code().at(hart_.pc).length;
  if (hart_.observer != nullptr) hart_.observer->ran({hart_.pc, next, next, engine::Exit::none});
  hart_.pc = next;
  ++hart_.retired;
}

void Guest::crash(Finding finding) {
  crashed_ = true;
  dpa::add_backtrace(finding, *process_, hart_);
  process_->crash(finding);
  surroundings_.flush_traces();
  surroundings_.crashed(finding, hart_);
}

void Guest::warn_once(const Handler& handler, Finding finding) {
  if (!process_->is_first(finding.rule, handler.address)) return;
  finding.add("in", process_->program().debug_info().source_frames(handler.address).back());
  process_->machine().environment.findings.raise(finding);
}

void Guest::publish_ports() {
  state_->live_ports = 0;
  for (u32 port = 0; port < max_ports; ++port) {
    const u64 speed = surroundings_.port_speed(port);
    state_->port_gbps[port] = (speed + 999'999'999) / 1'000'000'000;
    if (speed != 0) state_->live_ports |= 1U << port;
  }
}

void Guest::port_changed(u32 port) {
  publish_ports();
  const Handler handler = find_handler("doca_pcc_dev_user_port_info_changed");
  if (handler.address != 0) call(handler, {port});
}

void Guest::announce_ports() {
  for (u32 port = 0; port < max_ports; ++port) {
    if (surroundings_.port_speed(port) != 0) port_changed(port);
  }
  if (crashed_) fail(Status::driver, "app {} had a fatal error as it started", app_name_);
}

Guest::Reply Guest::mail(std::span<const u8> request, u32 max_request, u32 max_response) {
  const Handler handler = find_handler("doca_pcc_dev_user_mailbox_handle");
  if (handler.address == 0)
    fail(Status::not_supported, "app {} does not define {}", app_name_, handler.name);
  const dpa::LibraryBlock in(process_, std::max<u64>({request.size(), max_request, 1}));
  const dpa::LibraryBlock out(process_, std::max(max_response, 1U));
  const dpa::LibraryBlock out_size(process_, sizeof(u32));
  std::ranges::copy(request, in.bytes());
  const std::optional<u64> status =
      call(handler, {in.address(), as_argument(request.size()), as_argument(max_response),
                     out.address(), out_size.address()});
  if (!status) fail(Status::driver, "app {} has had a fatal error", app_name_);
  u32 size = 0;
  std::memcpy(&size, out_size.bytes(), sizeof size);
  if (size > max_response) {
    fail(Status::too_big, "{} gave a response of {} bytes, and the mailbox holds {}", handler.name,
         size, max_response);
  }
  return {static_cast<u32>(*status), {out.bytes(), out.bytes() + size}};
}

u64 Guest::argument(int index) const {
  if (index < isa::argument_registers) return hart_.x[isa::a0 + index];
  u64 value = 0;
  const u64 address = hart_.x[isa::sp] + sizeof value * (index - isa::argument_registers);
  std::memcpy(&value, access(address, sizeof value, engine::Access::read), sizeof value);
  return value;
}

u8* Guest::access(u64 address, u64 size, engine::Access access) const {
  if (!process_->memory().allows(address, size, access))
    throw dpa::DeviceError(dpa::diagnose_access(*process_, {address, size}, access, running_));
  return process_->memory().host(address);
}

std::string Guest::read_text(u64 address, u64 limit) const {
  std::string text;
  while (address != 0 && text.size() < limit) {
    const char letter = static_cast<char>(*access(address + text.size(), 1, engine::Access::read));
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

}  // namespace softdpa::pcc
