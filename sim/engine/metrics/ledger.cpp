#include "engine/metrics/ledger.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/units.hpp"

namespace ttlsim {

namespace {

std::int64_t requests_to_primary(const Counts& counts) {
  return counts[Count::Requests] - counts[Count::ReplicaReads];
}

}  // namespace

Ledger::Ledger(EventQueue& events, std::size_t groups, Time warmup, std::optional<Time> sample_every,
               bool has_spare_core)
    : events_{events},
      warmup_{warmup},
      groups_(groups),
      series_{sample_every},
      stays_{groups, has_spare_core},
      sampler_{events.add_timer(Phase::Sample, [this] {
        series_.take(sample());
        events_.schedule(sampler_, series_.next_due());
      })} {
  events.schedule(sampler_, 0);
  events.schedule(events.add_timer(Phase::Window, [this] { open_window(); }), warmup);
}

void Ledger::open_window() {
  for (Group& group : groups_) group.before_window = group.counts;
  effort_before_window_ = std::exchange(effort_, {});
  used_bytes_peak_ = used_bytes_;
}

void Ledger::end_stale(std::size_t group, Millis deadline, Time until, std::int64_t bytes, Count fate) {
  Group& totals = groups_[group];
  ++totals.counts[fate];
  series_.add_stale(stale_from(deadline), bytes);
  if (fate == Count::StaleAtEnd) stale_bytes_at_end_ += bytes;
  const Time since = from_millis(deadline);
  Stay::End end = Stay::End::Unmeasured;
  if (events_.now() >= warmup_) {
    const Time in_window = std::max<Time>(until - std::max(since, warmup_), 0);
    totals.stale_key_time += in_window;
    totals.stale_byte_time += Int128{in_window} * bytes;
    const bool from_before = since < warmup_ && until >= warmup_;
    ++totals.counts[from_before ? Count::StaleAtStart : Count::BecameStale];
    if (!from_before) end = fate == Count::StaleAtEnd ? Stay::End::Censored : Stay::End::Removed;
  }
  stays_.add({since, until, bytes, static_cast<std::uint32_t>(group), /*of_whole_key=*/true,
              /*counts_to_peak=*/until >= warmup_, end});
}

void Ledger::end_stale_field(std::size_t group, Millis deadline, Millis key_deadline, std::int64_t bytes,
                             bool run_ends) {
  Group& totals = groups_[group];
  const Time since = from_millis(deadline);
  const auto in_window = [&](Time until) { return std::max<Time>(until - std::max(since, warmup_), 0); };
  totals.stale_field_time += in_window(events_.now());
  if (key_deadline <= deadline) return;

  const bool key_is_stale = key_deadline < events_.now_ms();
  const Time until = key_is_stale ? from_millis(key_deadline) : events_.now();
  totals.stale_byte_time += Int128{in_window(until)} * bytes;
  stays_.add({since, until, bytes, static_cast<std::uint32_t>(group), /*of_whole_key=*/false,
              /*counts_to_peak=*/!key_is_stale && until >= warmup_, Stay::End::Unmeasured});
  series_.add_stale(stale_from(deadline), bytes, 0);
  if (key_is_stale) {
    series_.add_stale(stale_from(key_deadline), -bytes, 0);
    return;
  }
  if (run_ends) stale_bytes_at_end_ += bytes;
}

void Ledger::expired_early(std::size_t group, Time unreadable_from) {
  if (unreadable_from >= warmup_) count(group, Count::ExpiredEarly);
}

void Ledger::set_stale_estimate(double share) {
  Level& level = stale_estimate_ ? *stale_estimate_ : stale_estimate_.emplace();
  level.add(static_cast<std::int64_t>(share * 1e9) - level.value(), into_window());
}

Waits& Ledger::waits() {
  if (!waits_)
    waits_.emplace(events_, warmup_, series_, [this] { return requests_to_primary(sample().counts); });
  return *waits_;
}

Sample Ledger::sample() const {
  Sample now{.time = events_.now(),
             .used_bytes = used_bytes_,
             .table_bytes = overhead(Holding::Tables).value(),
             .index_bytes = overhead(Holding::Index).value(),
             .dead_bytes = overhead(Holding::Dead).value(),
             .counts = {},
             .expiry_cpu = effort_before_window_.cpu + effort_.cpu,
             .scan_cpu = effort_before_window_.scan_cpu + effort_.scan_cpu};
  for (const Group& group : groups_) {
    now.keys += group.keys.value();
    now.counts += group.counts;
  }
  return now;
}

Results Ledger::finish() {
  const Time length = into_window();
  if (length == 0) {
    refuse("warmup: {} leaves nothing to measure, as the run ended at {}; use a shorter one",
           show_seconds(to_seconds(warmup_)), show_seconds(to_seconds(events_.now())));
  }
  const auto mean = [&](Int128 integral) {
    return static_cast<double>(integral) / static_cast<double>(length);
  };

  StayStatistics::Figures& stays = stays_.close();
  Results results;
  results.window_start = warmup_;
  results.end = events_.now();
  results.effort = effort_;
  results.used_bytes_peak = used_bytes_peak_;
  results.stale_peak = stays.peak.peak();
  if (stale_estimate_) results.expired_stale_perc = stale_estimate_->mean(length) / 1e7;

  KeyFigures& total = results.total;
  results.index_bytes_mean = overhead(Holding::Index).mean(length);
  results.dead_bytes_mean = overhead(Holding::Dead).mean(length);
  for (const Level& level : overheads_) total.used_bytes_mean += level.mean(length);
  Residency all_stays;
  Trend whole_trend;
  for (const Group& group : groups_) {
    const auto& [residency, trend] = stays.groups[results.groups.size()];
    const double keys = group.keys.mean(length);
    const double bytes = group.bytes.mean(length);
    // A stay counts from a whole millisecond, which for a key that is written dead lies before the write.
    const KeyFigures& figures = results.groups.emplace_back(
        KeyFigures{.counts = group.counts - group.before_window,
                   .keys_mean = keys,
                   .ttl_keys_mean = group.ttl_keys.mean(length),
                   .used_bytes_mean = bytes,
                   .stale_keys_mean = std::min(mean(group.stale_key_time), keys),
                   .stale_bytes_mean = std::min(mean(group.stale_byte_time), bytes),
                   .fields_mean = group.fields.mean(length),
                   .stale_fields_mean = mean(group.stale_field_time),
                   .survival = residency.survival(),
                   .climbing = trend.still_climbing(warmup_, results.end)});
    total.counts += figures.counts;
    total.keys_mean += figures.keys_mean;
    total.ttl_keys_mean += figures.ttl_keys_mean;
    total.used_bytes_mean += figures.used_bytes_mean;
    total.stale_keys_mean += figures.stale_keys_mean;
    total.stale_bytes_mean += figures.stale_bytes_mean;
    total.fields_mean += figures.fields_mean;
    total.stale_fields_mean += figures.stale_fields_mean;
    all_stays += residency;
    whole_trend += trend;
  }
  total.survival = all_stays.survival();
  total.climbing = whole_trend.still_climbing(warmup_, results.end);

  if (waits_) results.waits = waits_->finish(requests_to_primary(total.counts));

  Sample last = sample();
  last.stale_keys = total.counts[Count::StaleAtEnd];
  last.stale_bytes = stale_bytes_at_end_;
  results.samples = series_.finish(last);
  return results;
}

}  // namespace ttlsim
