// Caffeine's hierarchical timer wheel (3.2, TimerWheel and Pacer).

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "engine/policy/host.hpp"
#include "engine/policy/policy_type.hpp"
#include "policies/common_settings.hpp"
#include "policies/java_caches.hpp"

namespace ttlsim {
namespace {

/// Keys wait in the finest wheel that spans their remaining life, and cascade down as it turns. The wheel
/// turns only during maintenance, which traffic starts, or a scheduler if there is one.
///
/// Not modelled: eviction by size, and skipping a refresh that moves a deadline by under a second.
class TimerWheel final : public Policy {
 public:
  explicit TimerWheel(Host& host)
      : host_{host},
        scheduled_{host.settings()[setting::kScheduler]},
        scheduler_{host.events().add_timer(Phase::Background, [this] { maintain(); })},
        executor_{host.add_task(Lane::Helper, [this] { turn(); })} {
    for (std::size_t level = 0; level < kLevels; ++level) {
      while (wheels_[level].size() < kBuckets[level])
        wheels_[level].push_back(&host.lists().add(KeyList::Order::Queue, kJavaQueueBytes));
    }
    host.observe(*this);
  }

  bool removes_on_access() const override { return false; }

  void on_insert(KeyRef key) override {
    if (key->has_ttl()) file(key);
    request_maintenance();
  }
  void on_update(KeyRef key, const StoredKey& before, bool /*new_value*/) override {
    if (key->has_ttl() && key->deadline != before.deadline) file(key);
    request_maintenance();
  }
  void on_remove(KeyRef /*key*/, Cause cause) override {
    if (cause == Cause::Command) request_maintenance();
  }
  void on_hit(KeyRef /*key*/) override {
    // It is the hit that finds the buffer full that starts maintenance.
    if (++buffered_reads_ > kReadBuffer) request_maintenance();
  }
  void on_miss(const Request& read, bool met_expired_key) override {
    if (met_expired_key && read.op != Op::ReplicaGet) request_maintenance();
  }

 private:
  static constexpr std::size_t kLevels = 5;
  static constexpr std::array<int, kLevels> kShift{30, 36, 42, 47, 49};  // log2 of a bucket's nanoseconds
  static constexpr std::array<std::size_t, kLevels> kBuckets{64, 64, 32, 4, 1};
  static constexpr int kReadBuffer = 16;

  /// A bucket whose time has come, and how many of its keys are still to be looked at.
  struct Due {
    KeyList* bucket;
    std::int64_t keys;
  };

  KeyList& bucket(std::size_t level, Time tick) {
    return *wheels_[level][static_cast<std::size_t>(tick) % kBuckets[level]];
  }

  void file(KeyRef key) {
    const Time due = std::max(stale_from(key->deadline), turned_to_);
    std::size_t level = 0;
    while (level + 1 < kLevels && due - turned_to_ >= Time{1} << kShift[level + 1]) ++level;
    bucket(level, due >> kShift[level]).push(key);
  }

  void request_maintenance() { wake_on_traffic_from(0); }
  void on_wake() override { maintain(); }

  void maintain() {
    wake_on_traffic_from(kNever);
    buffered_reads_ = 0;
    if (turning_) return;
    const Time from = std::exchange(turned_to_, host_.now());
    if (from >> kShift[0] == turned_to_ >> kShift[0]) return set_scheduler();
    for (std::size_t level = 0; level < kLevels; ++level) {
      const Time first = from >> kShift[level];
      const Time passed = (turned_to_ >> kShift[level]) - first;
      if (passed == 0) break;
      for (Time tick = first; tick < first + std::min(passed + 1, static_cast<Time>(kBuckets[level])); ++tick)
        due_.push_back({&bucket(level, tick), bucket(level, tick).size()});
    }
    turning_ = true;
    executor_.at(host_.now());
  }

  /// Removes the stale keys of the buckets that are due, and files the others again.
  void turn() {
    Batch batch;
    while (!due_.empty() && !executor_.yields()) {
      auto& [list, keys] = due_.front();
      if (keys-- == 0 || list->size() == 0) {
        host_.charge(&Costs::bucket);
        due_.pop_front();
        continue;
      }
      ++batch.examined;
      if (const KeyRef key = list->front(); host_.expire(key)) {
        ++batch.removed;
      } else {
        file(key);
      }
    }
    host_.report(0, batch);
    turning_ = !due_.empty();
    if (!turning_) set_scheduler();
  }

  /// The timer moves only to a time that is a whole bucket earlier, and is never set less than one bucket
  /// ahead.
  void set_scheduler() {
    EventQueue& events = host_.events();
    if (!scheduled_ || events.due(scheduler_) <= turned_to_ + 2 * kCaffeineTick) return;
    const Time next = std::max(next_occupied(), turned_to_ + kCaffeineTick);
    if (next < events.due(scheduler_) - kCaffeineTick) events.schedule(scheduler_, next);
  }

  /// When the first occupied bucket opens, or a coarser wheel's next bucket if that is occupied and sooner.
  Time next_occupied() {
    Time next = kNever;
    for (std::size_t level = 0; level < kLevels; ++level) {
      const Time tick = turned_to_ >> kShift[level];
      const bool found = next != kNever;
      const Time last = found ? 1 : static_cast<Time>(kBuckets[level]) - 1;
      for (Time ahead = found ? 1 : 0; ahead <= last; ++ahead) {
        if (bucket(level, tick + ahead).size() == 0) continue;
        const Time opens = ahead == 0 && level == 0 ? turned_to_ + kCaffeineTick
                                                    : (tick + std::max<Time>(ahead, 1)) << kShift[level];
        next = std::min(next, opens);
        break;
      }
    }
    return next;
  }

  Host& host_;
  bool scheduled_;
  EventQueue::TimerId scheduler_;
  Task& executor_;
  std::array<std::vector<KeyList*>, kLevels> wheels_;
  std::deque<Due> due_;
  bool turning_ = false;
  Time turned_to_ = 0;
  int buffered_reads_ = 0;
};

}  // namespace

void add_timer_wheel_policy(std::vector<PolicyType>& types) {
  types.push_back(
      {.name = "timer-wheel",
       .summary = "Caffeine's hierarchical timer wheel, turned by traffic or a scheduler",
       .settings =
           Parameters{setting::kScheduler} + standard_cost_settings() + layout_settings("timer-wheel"),
       .make = [](Host& host) { return std::make_unique<TimerWheel>(host); },
       .diagnose = because(
           "the wheel turns in steps of 1.07 s, and only when there is traffic unless scheduler is true."),
       .origin = Origin::OtherSystem,
       .main_setting = {"scheduler", {"false", "true"}},
       .own_layout = "timer-wheel",
       .longest_residency = [](const Settings&) { return 3 * kSecond; },
       .simulator_bytes_per_key = KeyLists::kSimulatorBytes,
       .uses_tags = true});
}

}  // namespace ttlsim
