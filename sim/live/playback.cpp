#include "live/playback.hpp"

#include "core/error.hpp"
#include "core/units.hpp"
#include "info/info.hpp"
#include "live/client.hpp"
#include "policy/common_settings.hpp"
#include "study/progress.hpp"
#include "study/simulate.hpp"

namespace ttlsim {
namespace {

constexpr Time kBatchEvery = 10 * kMillisecond;
constexpr std::size_t kLargestBatch = 1000;
constexpr Time kMostLag = 2 * kSecond;

/// What INFO showed at one moment.
struct Gauges {
  Time time = 0;
  double keys = 0;
  double ttl_keys = 0;
  double used_bytes = 0;
  double stale_percent = 0;
  double cpu_ms = 0;
  double time_caps = 0;
};

class Playback {
 public:
  Playback(const Scenario& scenario, const PolicyChoice& policy, ServerProcess& server)
      : scenario_{scenario},
        settings_{policy.settings},
        options_{run_options(scenario, 1)},
        source_{scenario.open(1, scenario.policies)},
        end_{source_->end()},
        shadow_{policy, options_},
        client_{server, shadow_} {}

  Results run() {
    prepare_server();
    preload();
    Progress progress{"measuring", to_seconds(end_)};
    for (Time tick = 0; tick < end_ + kBatchEvery; tick += kBatchEvery) {
      const Time time = std::min(tick, end_);
      client_.listen_until(time);
      play_due(time);
      scan_due(time);
      if (time >= next_gauge_ || time == end_) read_gauges(time);
      progress.add(to_seconds(kBatchEvery));
    }
    Results results = shadow_.finish(end_);
    take_from_gauges(results);
    return results;
  }

 private:
  Info info() { return {client_.commands().call({"INFO"}).text, "the server's INFO"}; }

  void prepare_server() {
    Connection& server = client_.commands();
    if (!settings_[setting::kActive]) server.call({"DEBUG", "SET-ACTIVE-EXPIRE", "0"});
    // A command's first use allocates its statistics, which are no part of the keys' memory.
    for (const Connection::Words& command : {Connection::Words{"SET", "-", "-"},
                                             {"GET", "-"},
                                             {"PEXPIRE", "-", "9999"},
                                             {"DEL", "-"},
                                             {"SCAN", "0"},
                                             {"PING"},
                                             {"INFO"}}) {
      server.call(command);
    }
    empty_bytes_ = info().number("used_memory");
    if (settings_[setting::kMaxmemory] > 0) {
      const double limit = empty_bytes_ + static_cast<double>(settings_[setting::kMaxmemory] -
                                                              settings_[setting::kBaseMemory]);
      server.call({"CONFIG", "SET", "maxmemory", fmt::format("{:.0f}", limit)});
    }
  }

  const Request* peek() {
    if (next_ == buffer_.size()) {
      buffer_.resize(kLargestBatch);
      buffer_.resize(source_->next(buffer_));
      next_ = 0;
    }
    return next_ < buffer_.size() ? &buffer_[next_] : nullptr;
  }

  template <typename Due>
  std::vector<Request> take_while(Due due) {
    std::vector<Request> batch;
    while (batch.size() < kLargestBatch && peek() != nullptr && due(*peek()))
      batch.push_back(buffer_[next_++]);
    return batch;
  }

  void preload() {
    constexpr double kKeysPerSecond = 50'000;
    constexpr double kBytesPerSecond = 50e6;
    double seconds = 0.2;
    const auto is_preload = [](const Request& request) { return request.has(Request::kUncounted); };
    const std::unique_ptr<Source> rehearsal = scenario_.open(1, scenario_.policies);
    for (Request request; rehearsal->next({&request, 1}) > 0 && is_preload(request);) {
      Interruptions::check();
      seconds += 1 / kKeysPerSecond + request.value_size / kBytesPerSecond;
    }
    client_.start_clock(from_seconds(seconds), end_);
    for (auto batch = take_while(is_preload); !batch.empty(); batch = take_while(is_preload)) {
      client_.play(batch);
      if (client_.now() >= 0)
        fail("this machine cannot load the preload within {}; try it when it is less busy",
             show_seconds(seconds));
    }
  }

  void play_due(Time time) {
    const auto is_due = [&](const Request& request) { return request.time <= time; };
    for (auto batch = take_while(is_due); !batch.empty(); batch = take_while(is_due)) {
      for (const Request& read : client_.play(batch))
        refills_.emplace(time + options_.refill_delays[read.group], read);
      sent_ += static_cast<double>(batch.size());
      require_pace(time);
    }
    std::vector<Request> writes;
    for (; !refills_.empty() && refills_.begin()->first <= time; refills_.erase(refills_.begin())) {
      writes.push_back(refill_for(refills_.begin()->second, time));
    }
    client_.play(writes);
  }

  void require_pace(Time time) const {
    if (client_.now() - time <= std::clamp(end_ / 4, kMostLag / 4, kMostLag)) return;
    fail(
        "this machine cannot hold the scenario's rate: it managed {} requests a second, and had fallen {} "
        "behind after {}; lower the rates",
        show_count(sent_ / to_seconds(client_.now())), show_seconds(to_seconds(client_.now() - time)),
        show_seconds(to_seconds(client_.now())));
  }

  void scan_due(Time time) {
    for (; scans_ + 1 <= settings_[setting::kScanRate] * to_seconds(time); ++scans_) {
      cursor_ = client_.scan(cursor_, settings_[setting::kScanCount]);
      require_pace(time);
    }
  }

  void read_gauges(Time time) {
    const Info now = info();
    Gauges gauges{.time = time,
                  .used_bytes = now.number("used_memory") - empty_bytes_,
                  .stale_percent = now.find("expired_stale_perc").value_or(0),
                  .cpu_ms = now.find("expire_cycle_cpu_milliseconds").value_or(0),
                  .time_caps = now.find("expired_time_cap_reached_count").value_or(0)};
    for (const auto& [number, database] : now.databases()) {
      gauges.keys += database.keys;
      gauges.ttl_keys += database.expires;
    }
    gauges_.push_back(gauges);
    // Each INFO wakes the server for one more fast cycle, so it is asked ten times a second at most.
    const Time step = options_.sample_every.value_or(kSecond);
    next_gauge_ = time + std::clamp(step, 100 * kMillisecond, kSecond);
  }

  /// The last reading at or before this time.
  const Gauges& gauges_at(Time time) const {
    return *std::prev(std::ranges::upper_bound(gauges_, time, {}, &Gauges::time));
  }

  double mean(double Gauges::* quantity) const {
    double area = 0;
    for (std::size_t i = 1; i < gauges_.size(); ++i) {
      const Time span = std::max<Time>(gauges_[i].time - std::max(gauges_[i - 1].time, options_.warmup), 0);
      area += to_seconds(span) * (gauges_[i].*quantity + gauges_[i - 1].*quantity) / 2;
    }
    return area / to_seconds(end_ - options_.warmup);
  }

  /// Whatever the server reports itself replaces the shadow's figure.
  void take_from_gauges(Results& results) const {
    const Gauges& first = gauges_at(options_.warmup);
    results.total.keys_mean = mean(&Gauges::keys);
    results.total.ttl_keys_mean = mean(&Gauges::ttl_keys);
    results.total.used_bytes_mean = mean(&Gauges::used_bytes);
    // The shadow knows of a removal a moment after the server's own count does.
    results.total.stale_keys_mean = std::min(results.total.stale_keys_mean, results.total.keys_mean);
    results.expired_stale_perc = mean(&Gauges::stale_percent);
    results.effort.cpu = from_seconds((gauges_.back().cpu_ms - first.cpu_ms) / 1000);
    results.effort.time_cap_count = std::llround(gauges_.back().time_caps - first.time_caps);
    const auto in_window = std::ranges::subrange{&first, &gauges_.back() + 1};
    results.used_bytes_peak = std::llround(std::ranges::max(in_window, {}, &Gauges::used_bytes).used_bytes);
    for (Sample& sample : results.samples) {
      const Gauges& gauges = gauges_at(sample.time);
      sample.used_bytes = std::llround(gauges.used_bytes);
      sample.expiry_cpu = from_seconds(gauges.cpu_ms / 1000);
    }
  }

  const Scenario& scenario_;
  const Settings& settings_;
  RunOptions options_;
  std::unique_ptr<Source> source_;
  Time end_;
  Shadow shadow_;
  LiveClient client_;
  std::vector<Request> buffer_;
  std::size_t next_ = 0;
  std::multimap<Time, Request> refills_;
  double sent_ = 0;
  double scans_ = 0;
  std::string cursor_ = "0";
  double empty_bytes_ = 0;
  std::vector<Gauges> gauges_;
  Time next_gauge_ = 0;
};

}  // namespace

Results play_live(const Scenario& scenario, const PolicyChoice& policy, ServerProcess& server) {
  return Playback{scenario, policy, server}.run();
}

}  // namespace ttlsim
