// Caffeine with expireAfterWrite (2.6 to 3.2, BoundedLocalCache).

#include <algorithm>

#include "engine/policy/host.hpp"
#include "engine/policy/policy_type.hpp"
#include "policies/common_settings.hpp"
#include "policies/java_caches.hpp"

namespace ttlsim {
namespace {

/// One queue in the order of writing, which maintenance drains on another thread. A write or a read of an
/// expired key starts maintenance, and so does the scheduler if there is one. A hit starts nothing.
///
/// Not modelled: eviction by size, and leaving a key in its place when it is rewritten within a second.
class CaffeineQueue final : public Policy {
 public:
  explicit CaffeineQueue(Host& host)
      : host_{host},
        scheduled_{host.settings()[setting::kScheduler]},
        order_{host, "caffeine-queue"},
        queue_{order_.add_queue()},
        executor_{host.add_task(Lane::Helper, [this] { maintain(); })} {
    host.observe(*this);
  }

  bool removes_on_access() const override { return false; }

  void on_insert(KeyRef key) override {
    order_.append(queue_, key);
    request_maintenance();
  }
  void on_update(KeyRef key, const StoredKey& before, bool /*new_value*/) override {
    if (key->deadline != before.deadline) order_.append(queue_, key);
    request_maintenance();
  }
  void on_remove(KeyRef /*key*/, Cause cause) override {
    if (cause == Cause::Command) request_maintenance();
  }
  void on_miss(const Request& read, bool met_expired_key) override {
    if (met_expired_key && read.op != Op::ReplicaGet) request_maintenance();
  }

 private:
  void request_maintenance() { wake_on_traffic_from(0); }

  /// Caffeine hands maintenance to its executor after a write whether or not anything can expire. So the
  /// hand-over is no cost of expiry, and this cycle pays only for what the other thread does.
  void on_wake() override {
    wake_on_traffic_from(kNever);
    if (host_.now() == 0) return set_scheduler();  // Nobody pays for the keys that the run starts with.
    if (has_backlog_) return;
    host_.run_cycle(Lane::Command,
                    [this] { host_.meter().job(purpose::kExpiry, Lane::Helper, [this] { maintain(); }); });
  }

  void maintain() {
    constexpr std::int64_t kKeysPerRun = 1000;
    has_backlog_ = order_.drain(queue_, kKeysPerRun) == kKeysPerRun;
    if (has_backlog_) return executor_.at(host_.now() + host_.spent());
    set_scheduler();
  }

  /// The front of the queue only ever gets later, so the timer never has to move.
  void set_scheduler() {
    if (!scheduled_ || queue_.size() == 0 || executor_.due() != kNever) return;
    executor_.at(std::max(from_millis(queue_.front()->deadline), host_.now() + kCaffeineTick));
  }

  Host& host_;
  bool scheduled_;
  WriteOrder order_;
  KeyList& queue_;
  Task& executor_;
  bool has_backlog_ = false;
};

}  // namespace

void add_caffeine_queue_policy(std::vector<PolicyType>& types) {
  types.push_back(
      {.name = "caffeine-queue",
       .summary = "Caffeine's expireAfterWrite: one queue, drained by maintenance; one TTL for all keys",
       .settings =
           Parameters{setting::kScheduler} + standard_cost_settings() + layout_settings("timer-wheel"),
       .make = [](Host& host) { return std::make_unique<CaffeineQueue>(host); },
       .diagnose = because("a stale key waits for the next write or read of an expired key, or for the "
                           "scheduler if scheduler is true."),
       .origin = Origin::OtherSystem,
       .main_setting = {"scheduler", {"false", "true"}},
       .own_layout = "timer-wheel",
       .precision = {.early = 1},
       .longest_residency = [](const Settings&) { return 2 * kSecond; },
       .simulator_bytes_per_key = KeyLists::kSimulatorBytes,
       .uses_tags = true,
       .uses_write_times = true,
       .needs_one_ttl = true});
}

}  // namespace ttlsim
