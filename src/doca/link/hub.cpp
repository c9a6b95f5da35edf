#include "doca/link/hub.h"

#include "base/thread.h"

namespace softdpa::doca {

Hub::Hub(nic::Nic& nic, card::Home& home)
    : nic_(nic),
      home_(home),
      shared_domain_(nic.new_domain(nic.card().functions().front()).shared()) {}

Contact Hub::add(Acceptor acceptor) {
  const std::lock_guard lock(services_mutex_);
  const card::Ipv4& address = shared_domain_.function->ipv4;
  if (!listener_) {
    // This port space keeps clear of the ports that programs choose.
    auto listener =
        std::make_unique<nic::CmId>(nic_, nic::PortSpace::ib, static_cast<CmSink*>(this));
    listener->bind({card::link_local_gid(card::mac_of(address))});  // No network reaches that.
    listener->listen();
    start_service_thread("softdpa-hub", [this] { serve(); }).detach();
    listener_ = std::move(listener);
  }
  // Random, so that an old descriptor does not lead to whoever has its port now.
  u32 service = randomness_.next();
  while (services_.contains(service)) ++service;
  services_[service] = std::move(acceptor);
  return {address, listener_->local().port, service};
}

void Hub::remove(u32 service) {
  if (nic_.inherited()) return;
  const std::lock_guard lock(services_mutex_);
  services_.erase(service);
}

void Hub::on_event(nic::CmEvent event) {
  if (!event.id) return;
  const std::lock_guard lock(requests_mutex_);
  requests_.push_back(std::move(event));
  request_came_.notify_one();
}

nic::CmEvent Hub::next_request() {
  std::unique_lock lock(requests_mutex_);
  request_came_.wait(lock, [&] { return !requests_.empty(); });
  nic::CmEvent request = std::move(requests_.front());
  requests_.pop_front();
  return request;
}

void Hub::serve() {
  for (;;) {
    nic::CmEvent request = next_request();
    const std::vector<u8>& name = request.message.private_data;
    if (name.size() < sizeof(u32)) continue;
    const std::lock_guard lock(services_mutex_);
    const auto service = services_.find(load_big_endian<u32>(name.data()));
    try {
      if (service != services_.end()) service->second(std::move(request.id));
    } catch (const std::exception& error) {
      nic_.environment().log.write(LogLevel::warning, "a peer could not connect: {}", error.what());
    }
  }
}

}  // namespace softdpa::doca
