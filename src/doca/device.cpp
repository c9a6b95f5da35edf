#include "doca/device.h"

namespace softdpa::doca {

bool DeviceInfo::lists_representors(int filter) const {
  return (filter == DOCA_DEVINFO_REP_FILTER_ALL || filter == DOCA_DEVINFO_REP_FILTER_NET) &&
         !card_.representors(function_).empty();
}

std::vector<std::unique_ptr<DeviceInfo>> describe_devices(const card::Card& card) {
  std::vector<std::unique_ptr<DeviceInfo>> infos;
  for (const card::Function& function : card.functions()) {
    infos.push_back(std::make_unique<DeviceInfo>(card, function));
  }
  return infos;
}

std::vector<std::unique_ptr<RepresentorInfo>> describe_representors(const DeviceInfo& manager,
                                                                    int filter) {
  if ((filter & ~(DOCA_DEVINFO_REP_FILTER_NET | DOCA_DEVINFO_REP_FILTER_EMULATED)) != 0) {
    fail(Status::invalid_value, "{} is no representor filter", filter);
  }
  if (!manager.lists_representors(filter)) {
    fail(Status::not_supported,
         "{} has no such representors: there are only network ones, on the PFs of the Arm side "
         "(SOFTDPA_SIDE=dpu)",
         manager.function().name);
  }
  std::vector<std::unique_ptr<RepresentorInfo>> infos;
  for (card::Representor& representor : manager.card().representors(manager.function())) {
    infos.push_back(std::make_unique<RepresentorInfo>(std::move(representor)));
  }
  return infos;
}

template <class Info>
auto Catalogue<Info>::publish(std::vector<std::unique_ptr<Info>> infos) -> List {
  const std::lock_guard lock(mutex_);
  std::vector<typename Info::CType*> array(infos.size() + 1);
  const List list = array.data();
  for (size_t i = 0; i < infos.size(); ++i) {
    Info* const info = infos[i].get();
    array[i] = info;
    entries_[info] = {.info = std::move(infos[i]), .list = list};
  }
  lists_[list] = std::move(array);
  return list;
}

template <class Info>
void Catalogue<Info>::destroy_list(List list) {
  const std::lock_guard lock(mutex_);
  if (!lists_.contains(list)) fail(Status::invalid_value, "this is no list, or it was destroyed");
  for (auto& [info, entry] : entries_) {
    if (entry.list == list) entry.list = nullptr;
  }
  lists_.erase(list);
  drop_unused();
}

template <class Info>
auto Catalogue<Info>::open(Info& info) -> Opened& {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_.at(&info);
  if (!entry.opened) entry.opened = std::make_unique<Opened>(info);
  ++entry.opens;
  return *entry.opened;
}

template <class Info>
void Catalogue<Info>::close(Opened& opened) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_.at(&opened.info());
  if (entry.opens == 1) {
    opened.users().require_none(opened.info().function().name);
    entry.opened.reset();
  }
  --entry.opens;
  drop_unused();
}

template <class Info>
void Catalogue<Info>::drop_unused() {
  std::erase_if(entries_, [](const auto& item) {
    return item.second.list == nullptr && !item.second.opened;
  });
}

template class Catalogue<DeviceInfo>;
template class Catalogue<RepresentorInfo>;

}  // namespace softdpa::doca
