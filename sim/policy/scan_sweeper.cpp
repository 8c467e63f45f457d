#include "policy/scan_sweeper.hpp"

namespace ttlsim {

ScanSweeper::ScanSweeper(const Context& context, Policy& policy)
    : run_{context},
      policy_{policy},
      rate_{context.settings[setting::kScanRate]},
      count_{context.settings[setting::kScanCount]},
      costs_{Costs::from(context.settings)},
      timer_{context.events.add_timer(Phase::Request, [this] { scan(); })} {
  costs_.cycle = context.settings[setting::kScanCallCost];
  costs_.examine = context.settings[setting::kScanKeyCost];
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
