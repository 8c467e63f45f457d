#include "trace/second_spreader.hpp"

#include "core/error.hpp"
#include "core/units.hpp"

namespace ttlsim {

/// Whether a row with another stamp still belongs to the second that is being gathered.
bool SecondSpreader::accept_stamp(std::int64_t second) {
  if (first_second_ < 0) {
    first_second_ = second_ = second;
    return true;
  }
  if (const char* problem =
          implausible_step(static_cast<double>(second - second_), (second_ - first_second_) * kSecond)) {
    refuse("{}: time {}: {}", where(), second, problem);
  }
  if (second < second_) {
    context_.oddities.add(kSteppedBack);
    return true;
  }
  second_ = second;
  return false;
}

void SecondSpreader::refuse_crowded_second() const {
  refuse("{}: more than the limit of {} requests share time {}; is the time column right?", where(),
         show_count(kMostPerSecond), second_);
}

bool SecondSpreader::load_second() {
  rows_.clear();
  row_ = 0;
  requests_ = 0;
  played_ = 0;
  start_ = fixed_gap_ ? end_ : (second_ - first_second_) * kSecond;
  if (next_row_) add(second_, *next_row_);
  next_row_.reset();
  read_rows();
  if (rows_.empty()) return false;
  gap_ = fixed_gap_.value_or(kSecond / static_cast<double>(requests_));
  const double length = fixed_gap_ ? gap_ * static_cast<double>(requests_) : kSecond;
  if (length > static_cast<double>(kLongestRun + kSecond - start_)) {
    refuse("{}: at this rate the trace is longer than the limit of 10 years; raise trace.rate", where());
  }
  end_ = start_ + std::llround(length);
  return true;
}

std::size_t SecondSpreader::next(std::span<Request> batch) {
  if (row_ == rows_.size() && !load_second()) return 0;
  std::size_t count = 0;
  for (; count < batch.size() && row_ < rows_.size(); ++count) {
    Row& row = rows_[row_];
    const Time time = start_ + static_cast<Time>(static_cast<double>(played_++) * gap_);
    const bool expires = row.op == Op::Set && row.ttl > 0;
    batch[count] = {.time = time,
                    .key = row.key,
                    .deadline = expires ? deadline_after(time, Millis{row.ttl} * 1000) : kNoDeadline,
                    .key_size = row.key_size,
                    .value_size = row.value_size,
                    .group = row.group,
                    .flags = row.flags,
                    .op = row.op};
    if (--row.repeats == 0) ++row_;
  }
  return count;
}

}  // namespace ttlsim
