#pragma once

#include "trace/reader.hpp"

namespace ttlsim {

/// What an operation of a memcached-like trace does.
struct Operation {
  std::string_view name;
  Op op;
  std::uint16_t flags = 0;
};

/// In the order of the twr format's codes, which start at 1.
inline constexpr auto kMemcachedOperations = std::to_array<Operation>({
    {"get", Op::Get},
    {"gets", Op::Get},
    {"set", Op::Set},
    {"add", Op::Set, Request::kIfAbsent},
    {"cas", Op::Set, Request::kIfPresent},
    {"replace", Op::Set, Request::kIfPresent},
    {"append", Op::Modify, Request::kIfPresent},
    {"prepend", Op::Modify, Request::kIfPresent},
    {"delete", Op::Delete},
    {"incr", Op::Modify, Request::kIfPresent},
    {"decr", Op::Modify, Request::kIfPresent},
});

/// The base of formats that stamp rows in whole seconds. It spreads each second's requests evenly over
/// that second, in file order; otherwise their deadlines would bunch.
class SecondSpreader : public TraceReader {
 public:
  std::size_t next(std::span<Request> batch) final;
  Time end() const final { return end_; }

 protected:
  struct Row {
    Key key;
    std::uint32_t key_size;
    std::uint32_t value_size;
    std::uint32_t ttl;  ///< Seconds; 0 for none.
    std::uint32_t repeats;
    std::uint16_t group;
    std::uint16_t flags;
    Op op;
  };

  explicit SecondSpreader(const ReaderContext& context) : context_{context} {}

  /// Calls `add` for row after row, until that returns false or the file ends.
  virtual void read_rows() = 0;
  virtual std::string where() const = 0;

  bool add(std::int64_t second, const Row& row) {
    if (second != second_ && !accept_stamp(second)) {
      next_row_ = row;
      return false;
    }
    rows_.push_back(row);
    requests_ += row.repeats;
    if (requests_ > kMostPerSecond) refuse_crowded_second();
    return true;
  }

  /// For a trace without stamps: plays its requests at this rate, whatever seconds `add` is given.
  void play_at(double rate) { fixed_gap_ = kSecond / rate; }

  ReaderContext context_;

 private:
  static constexpr std::uint64_t kMostPerSecond = 20'000'000;

  bool accept_stamp(std::int64_t second);
  bool load_second();
  [[noreturn]] void refuse_crowded_second() const;

  std::vector<Row> rows_;
  std::optional<Row> next_row_;
  std::uint64_t requests_ = 0;
  std::int64_t first_second_ = -1;
  std::int64_t second_ = -1;
  std::size_t row_ = 0;
  std::int64_t played_ = 0;
  Time start_ = 0;
  Time end_ = 0;
  double gap_ = 0;
  std::optional<double> fixed_gap_;
};

}  // namespace ttlsim
