#include "policy/scan_sweeper.hpp"

namespace ttlsim {

Fields scan_settings() {
  return {
      {"scan_rate", Kind::Number, "0", "SCAN calls a second that a client makes on database 0", 0, 100'000},
      {"scan_count", Kind::Integer, "10", "COUNT in each of those calls", 1, 1'000'000},
      {"scan_call_cost", Kind::Duration, "60us", "The server's CPU time for one SCAN call, keys apart", 0, 1},
      {"scan_key_cost", Kind::Duration, "850ns", "Its CPU time to check and return one key", 0, 1},
  };
}

ScanSweeper::ScanSweeper(const Context& context, Policy& policy)
    : run_{context},
      policy_{policy},
      rate_{context.settings.number("scan_rate")},
      count_{context.settings.integer("scan_count")},
      costs_{Costs::from(context.settings)},
      timer_{context.events.add_timer(Phase::Request, [this] { scan(); })} {
  costs_.cycle = context.settings.time("scan_call_cost");
  costs_.examine = context.settings.time("scan_key_cost");
  schedule_next_call(0);
}

void ScanSweeper::schedule_next_call(Time not_before) {
  const double due = static_cast<double>(++calls_) / rate_;
  if (due <= to_seconds(kLongestRun)) run_.events.schedule(timer_, std::max(from_seconds(due), not_before));
}

void ScanSweeper::scan() {
  constexpr std::int64_t kStepsPerKey = 10;
  Time cpu = costs_.cycle;
  if (run_.keys.database(0) != nullptr && run_.keys.database(0)->tables.main().keys() > 0) {
    const std::int64_t steps =
        Buckets{run_.keys, 0, Table::Main}.sweep(cursor_, count_, kStepsPerKey * count_, found_);
    const std::int64_t examined = std::ssize(found_);
    const bool lazy = policy_.removes_on_access();
    cpu += costs_.of(steps, examined, remove_where(run_.keys, found_, Cause::Lazy, [&](KeyRef key) {
                       return lazy && run_.keys.is_expired(key);
                     }));
  } else {
    cursor_ = 0;
  }
  run_.ledger.add_scan(cpu);
  policy_.after_command(run_.events.now());
  schedule_next_call(run_.events.now() + cpu);  // The client needs each answer's cursor for its next call.
}

}  // namespace ttlsim
