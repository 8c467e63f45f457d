#include "study/simulate.hpp"

#include "report/event_log.hpp"

namespace ttlsim {

RunOptions run_options(const Scenario& scenario, std::size_t replicate) {
  std::vector<Time> delays(scenario.group_names.size(), scenario.trace ? scenario.trace->refill_delay : 0);
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) delays[i] = scenario.groups[i].refill_delay;
  std::optional<Time> step = scenario.sample_every;
  if (!step && scenario.duration) step = default_sample_step(*scenario.duration);
  return {delays, scenario.warmup, step, Seed{scenario.seed, replicate}};
}

Pass simulate(const Scenario& scenario, std::span<const PolicyChoice> policies, const PassOptions& options) {
  constexpr int kQuietSteps = 100;
  const auto goes_on = [&](double done) { return !options.on_progress || options.on_progress(done); };

  KeyNames names;
  const std::unique_ptr<Source> source =
      scenario.open(options.replicate, policies, options.events != nullptr ? &names : nullptr);
  std::deque<Server> servers;
  std::deque<EventLog> logs;
  for (const PolicyChoice& policy : policies) {
    Server& server =
        servers.emplace_back(*policy.model, policy.settings, run_options(scenario, options.replicate));
    if (options.events != nullptr)
      logs.emplace_back(*options.events, policy.label, server.keys(), server.clock(), names);
  }

  std::vector<Request> batch(Source::kBatch);
  while (const std::size_t count = source->next(batch)) {
    for (Server& server : servers) server.play(std::span{batch}.first(count));
    if (!goes_on(source->progress())) return {};
  }
  // The time after the last request can be most of the work, as in a mass expiry.
  const Time quiet_from = servers.front().clock().now();
  for (int step = 1; step < kQuietSteps; ++step) {
    const Time until = quiet_from + (source->end() - quiet_from) / kQuietSteps * step;
    for (Server& server : servers) server.idle_until(until);
    if (!goes_on(to_seconds(until) / to_seconds(source->end()))) return {};
  }

  Pass pass{{}, source->notes()};
  for (Server& server : servers) pass.results.push_back(server.finish(source->end()));
  for (EventLog& log : logs) log.finish();
  return pass;
}

Results simulate(const Scenario& scenario, const PolicyChoice& policy, std::size_t replicate) {
  return std::move(simulate(scenario, std::span{&policy, 1}, {.replicate = replicate}).results.front());
}

}  // namespace ttlsim
