#include "dpa/jobs.h"

#include "base/status.h"

namespace softdpa::dpa {

Job make_job(const App& app, const Process& process, Role role, Stub function,
             Arguments arguments) {
  FindingSink& findings = process.machine().environment.findings;
  const size_t index =
      app.find(function, role == Role::rpc ? isa::FunctionKind::rpc : isa::FunctionKind::global,
               findings, process.words());
  Job job{
      .role = role, .function = &process.program().function(index), .origin = current_host_call()};
  if (arguments.list != nullptr)
    job.arguments = std::make_shared<std::vector<u8>>(app.pack(index, arguments.list));
  if (arguments.has_trailer) check_trailer(arguments.list, app.image().functions[index], findings);
  return job;
}

card::EuSet eus_of(const card::Card& card, u32 id, bool is_group) {
  const card::ExecutionUnits& eus = card.eus();
  if (is_group) {
    const card::EuGroup* group = eus.find_group(id);
    if (group == nullptr)
      fail(Status::driver, "there is no EU group {}; the eu_groups setting makes them", id);
    return group->eus;
  }
  if (!eus.is_usable(id))
    fail(Status::driver, "EU {} cannot be used; the card offers {}", id,
         card::to_string(eus.usable()));
  return card::EuSet().set(id);
}

}  // namespace softdpa::dpa
