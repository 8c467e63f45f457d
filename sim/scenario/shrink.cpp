#include "scenario/shrink.hpp"

#include "engine/metrics/series.hpp"

namespace ttlsim {
namespace {

/// Rounded to the nearest, but never to 0, which would mean no limit, no cluster or no hash tags.
std::int64_t divided(std::int64_t amount, std::int64_t scale) {
  return amount == 0 ? 0 : std::max<std::int64_t>((amount + scale / 2) / scale, 1);
}

class Shrinker {
 public:
  explicit Shrinker(std::int64_t scale) : scale_{scale}, divisor_{static_cast<double>(scale)} {}

  /// Rounding up keeps a length above 0, and gives a run no more samples than it has at full size.
  void time(Time& time) const {
    if (time != kNever) time = (time + scale_ - 1) / scale_;
  }

  void group(Group& group) const {
    const Group whole = group;
    if (group.keys > 0) group.keys = std::max<std::uint64_t>(count(group.keys), 1);
    group.ranks_per_key *= static_cast<std::uint64_t>(scale_);
    group.preload = count(group.preload);
    group.hash_tags = static_cast<std::uint32_t>(divided(group.hash_tags, scale_));
    for (Rate* rate : {&group.writes, &group.reads, &group.deletes}) {
      for (RateTerm& term : *rate) rate_term(term);
    }
    times(group.ttl.base);
    group.ttl.jitter_seconds /= divisor_;
    for (Time* moment : {&group.refill_delay, &group.start, &group.stop}) time(*moment);
    for (LaterRead& read : group.later_reads) later_read(read.delay, whole.ttl, group.ttl);
  }

 private:
  std::uint64_t count(std::uint64_t whole) const {
    return static_cast<std::uint64_t>(std::llround(static_cast<double>(whole) / divisor_));
  }

  void times(Distribution& law) const {
    law.a /= divisor_;
    law.b /= divisor_;
    for (Distribution& part : law.parts) times(part);
    if (law.form != Distribution::Form::Steps) return;
    for (double& mark : law.marks) mark /= divisor_;
  }

  /// Deadlines are whole milliseconds, and their rounding must not move a read to their other side.
  void later_read(Distribution& delay, const Ttl& whole, const Ttl& small) const {
    const bool after = 1000 * delay.a > static_cast<double>(whole.fixed().value_or(0));
    times(delay);
    const std::optional<Millis> ttl = small.fixed();
    if (!ttl || delay.form != Distribution::Form::Fixed) return;
    delay.a = after ? std::max(delay.a, to_seconds(stale_from(*ttl)))
                    : std::min(delay.a, to_seconds(from_millis(*ttl)));
  }

  void rate_term(RateTerm& term) const {
    for (RateTerm::Step& step : term.steps) time(step.from);
    for (Time* moment : {&term.period, &term.first, &term.length}) time(*moment);
    if (term.form != RateTerm::Form::Batches) return;
    // A batch holds whole requests, so the period makes up for the rounding.
    const double exact = term.amount / divisor_;
    term.amount = std::max(std::round(exact), 1.0);
    term.period = std::llround(static_cast<double>(term.period) * term.amount / exact);
  }

  std::int64_t scale_;
  double divisor_;
};

}  // namespace

PolicyConfig shrunk(PolicyConfig policy, std::int64_t scale) {
  for (const Parameter& setting : policy.type->settings) {
    const Value* value = setting.scales ? policy.settings.find(setting) : nullptr;
    if (value != nullptr)
      policy.settings.set(setting,
                          static_cast<double>(divided(std::llround(std::get<double>(*value)), scale)));
  }
  return policy;
}

Scenario shrunk(Scenario scenario, std::int64_t scale) {
  const Shrinker shrink{scale};
  Time& duration = scenario.duration.value();
  if (!scenario.sample_every) scenario.sample_every = default_sample_step(duration);
  for (Time* time : {&duration, &scenario.warmup, &scenario.sample_every.value()}) shrink.time(*time);
  for (Group& group : scenario.groups) shrink.group(group);
  for (PolicyConfig& policy : scenario.policies) policy = shrunk(std::move(policy), scale);
  scenario.scale = 1;
  return scenario;
}

}  // namespace ttlsim
