// Devices and representors. Both come in lists of descriptions, and can be opened from those.
#pragma once

#include <doca_dev.h>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/handle.h"
#include "card/card.h"
#include "doca/users.h"
#include "nic/keys.h"

struct ibv_pd;

namespace softdpa::doca {
class Device;
class DeviceInfo;
class Representor;
class RepresentorInfo;
}  // namespace softdpa::doca

struct doca_dev : softdpa::Handle<softdpa::doca::Device> {};
struct doca_devinfo : softdpa::Handle<softdpa::doca::DeviceInfo> {};
struct doca_dev_rep : softdpa::Handle<softdpa::doca::Representor> {};
struct doca_devinfo_rep : softdpa::Handle<softdpa::doca::RepresentorInfo> {};

namespace softdpa::doca {

class DeviceInfo : public doca_devinfo {
 public:
  using CType = doca_devinfo;
  using Opened = Device;

  DeviceInfo(const card::Card& card, const card::Function& function)
      : card_(card), function_(function) {}

  const card::Card& card() const { return card_; }
  const card::Function& function() const { return function_; }

  /// `filter` is a doca_devinfo_rep_filter, or several.
  bool lists_representors(int filter) const;

 private:
  const card::Card& card_;
  const card::Function& function_;
};

class Device : public doca_dev {
 public:
  explicit Device(DeviceInfo& info) : info_(info) {}

  DeviceInfo& info() const { return info_; }
  const card::Card& card() const { return info_.card(); }
  const card::Function& function() const { return info_.function(); }

  /// An object made on the device holds a Use of these, so that it cannot be closed meanwhile.
  Users& users() { return users_; }

  /// Where its queue pairs are, and libibverbs' name for that. Both are made on first use, unless
  /// the device was opened from a domain.
  struct Domain {
    std::mutex mutex;
    std::optional<nic::ProtectionDomain> own;
    std::shared_ptr<ibv_pd> twin;
  };
  Domain domain;

 private:
  DeviceInfo& info_;
  Users users_;
};

class RepresentorInfo : public doca_devinfo_rep {
 public:
  using CType = doca_devinfo_rep;
  using Opened = Representor;

  explicit RepresentorInfo(card::Representor representor) : representor_(std::move(representor)) {}

  const card::Representor& representor() const { return representor_; }
  /// The function that it stands for.
  const card::Function& function() const { return *representor_.function; }

 private:
  card::Representor representor_;
};

class Representor : public doca_dev_rep {
 public:
  explicit Representor(RepresentorInfo& info) : info_(info) {}

  RepresentorInfo& info() const { return info_; }
  Users& users() { return users_; }

 private:
  RepresentorInfo& info_;
  Users users_;
};

std::vector<std::unique_ptr<DeviceInfo>> describe_devices(const card::Card& card);

/// Fails with not_supported if `manager` does not take this filter.
std::vector<std::unique_ptr<RepresentorInfo>> describe_representors(const DeviceInfo& manager,
                                                                    int filter);

/// Owns the descriptions that the program has been given, and what it opened from them. A
/// description lives as long as its list does, or it is open. Safe from any thread.
template <class Info>
class Catalogue : Pinned {
 public:
  using List = typename Info::CType**;
  using Opened = typename Info::Opened;

  /// The C array, which ends with a null.
  List publish(std::vector<std::unique_ptr<Info>> infos);
  void destroy_list(List list);

  Opened& open(Info& info);
  /// The last close fails with in_use while the object has users.
  void close(Opened& opened);

 private:
  struct Entry {
    std::unique_ptr<Info> info;
    std::unique_ptr<Opened> opened;
    u64 opens = 0;
    List list = nullptr;  ///< Null once that is destroyed.
  };

  void drop_unused();

  std::mutex mutex_;
  std::map<List, std::vector<typename Info::CType*>> lists_;
  std::map<const Info*, Entry> entries_;
};

}  // namespace softdpa::doca
