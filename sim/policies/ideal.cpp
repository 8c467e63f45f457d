// The reference: every key goes at its deadline, at no cost.

#include "engine/policy/host.hpp"
#include "engine/policy/policy_type.hpp"
#include "policies/common_settings.hpp"

namespace ttlsim {
namespace {

class Ideal final : public Policy {
 public:
  explicit Ideal(Host& host)
      : host_{host},
        heap_{host.lists().add(KeyList::Order::Heap, /*bytes_per_key=*/0)},
        timer_{host.events().add_timer(Phase::Background, [this] { remove_stale_keys(); })} {
    host.observe(*this);
  }

  void on_insert(KeyRef key) override {
    if (!key->has_ttl()) return;
    heap_.push(key, key->deadline);
    const Time due = stale_from(key->deadline);
    if (due < timer_due_) host_.events().schedule(timer_, timer_due_ = due);
  }
  void on_update(KeyRef key, const StoredKey& before, bool /*new_value*/) override {
    if (key->deadline != before.deadline) on_insert(key);
  }

 private:
  void remove_stale_keys() {
    for (timer_due_ = kNever; heap_.size() > 0;) {
      const KeyRef key = heap_.front();
      if (!host_.keys().is_stale(key))
        return host_.events().schedule(timer_, timer_due_ = stale_from(key->deadline));
      host_.keys().remove(key, Cause::AtDeadline);
    }
  }

  Host& host_;
  KeyList& heap_;
  EventQueue::TimerId timer_;
  Time timer_due_ = kNever;
};

}  // namespace

void add_ideal_policy(std::vector<PolicyType>& types) {
  types.push_back({.name = "ideal",
                   .summary = "Removes each key at its deadline, at no cost; a reference for comparisons",
                   .settings = server_settings("redis-5.0"),
                   .make = [](Host& host) { return std::make_unique<Ideal>(host); },
                   .diagnose = because("it removes each key at its deadline."),
                   .origin = Origin::Reference,
                   .longest_residency = [](const Settings&) { return kMillisecond; },
                   .simulator_bytes_per_key = KeyLists::kSimulatorBytes,

                   .can_scale = true,
                   .uses_tags = true});
}

}  // namespace ttlsim
