// Twitter's and Meta's cache traces, which differ only in how their columns are found.

#include "workload/trace/csv_table.hpp"
#include "workload/trace/operations.hpp"
#include "workload/trace/second_spreader.hpp"

namespace ttlsim {
namespace {

constexpr auto kLeaseOperations =
    std::to_array<TraceOperation>({{"get_lease", Op::Get}, {"set_lease", Op::Set}});

const TraceOperation* find_operation(std::string_view name) {
  if (const TraceOperation* as_typed = find_named(kMemcachedOperations, name)) return as_typed;
  const std::string lowered = lower(name);
  const TraceOperation* plain = find_named(kMemcachedOperations, lowered);
  return plain != nullptr ? plain : find_named(kLeaseOperations, lowered);
}

class CacheCsvReader final : public SecondSpreader {
 public:
  CacheCsvReader(const ReaderContext& context, std::optional<CsvTable::Places> usual)
      : SecondSpreader{context}, table_{context, usual} {
    if (!table_.has(CsvTable::kKey)) return;  // There are no rows either.
    if (table_.has(CsvTable::kTime) == context.trace.rate.has_value()) {
      refuse("{}: {}", context.bytes.name(),
             context.trace.rate
                 ? "its rows have times of their own; leave trace.rate out"
                 : "there is no op_time column; set trace.rate to the requests per second to play it at");
    }
    if (context.trace.rate) play_at(*context.trace.rate);
    if (!table_.has(CsvTable::kTtl) && !context.trace.ttl) {
      refuse("{}: there is no ttl column; set trace.ttl to what its writes should get, or to null for none",
             context.bytes.name());
    }
  }

 private:
  static constexpr std::uint32_t kAnyNumber = ~0U;
  static constexpr std::uint32_t kLargestSize = 1U << 29;
  static constexpr std::uint32_t kMostRepeats = 1'000'000;

  struct Row {
    Record record;
    std::uint32_t repeats;
  };

  std::string where() const override { return table_.where(); }

  std::int64_t count_second() override {
    if (rows_.empty()) {
      read_known_row();
    } else {
      // The last row that was read belongs to this second, so it stays.
      rows_.erase(rows_.begin(), rows_.end() - (has_next_row_ ? 1 : 0));
    }
    next_row_ = 0;
    std::int64_t requests = 0;
    for (; has_next_row_ && joins_second(second_of_row_, requests + rows_.back().repeats); read_known_row())
      requests += rows_.back().repeats;
    return requests;
  }

  void play(std::span<Request> batch, Times times) override {
    for (Request& request : batch) {
      Row& row = rows_[next_row_];
      request = row.record.at(times.next());
      if (--row.repeats == 0) ++next_row_;
    }
  }

  /// Appends the next row whose operation is known, if there is one.
  void read_known_row() {
    while ((has_next_row_ = table_.next())) {
      second_of_row_ =
          table_.has(CsvTable::kTime) ? table_.number(CsvTable::kTime, 0, kAnyNumber) : rows_read_++ / 16;
      const TraceOperation* operation = find_operation(table_.text(CsvTable::kOperation));
      Row& row = rows_.emplace_back();
      read_row(row, operation != nullptr && operation->op == Op::Set);
      if (operation != nullptr) {
        row.record.op = operation->op;
        row.record.flags = operation->flags;
        if (operation->op == Op::Set && !table_.has(CsvTable::kTtl)) row.record.flags |= Request::kUnknownTtl;
        return;
      }
      rows_.pop_back();
      context_.oddities.add(fmt::format("rows with the unknown operation {}, skipped",
                                        quote(table_.text(CsvTable::kOperation))));
    }
  }

  /// Only a row that `stores` a value needs a size and a TTL.
  void read_row(Row& row, bool stores) const {
    const std::string_view key = table_.text(CsvTable::kKey);
    if (key.empty()) refuse("{}: the key is empty", where());
    if (key.size() > 4 && key[key.size() - 3] == '+' && key[key.size() - 4] == 'E' &&
        (key[1] == '.' || key[1] == ',')) {
      refuse("{}: a spreadsheet has rounded the key to {}; import that column as text", where(), quote(key));
    }
    const auto optional = [this](CsvTable::Column column, std::uint32_t least, std::uint32_t most,
                                 std::size_t absent) {
      return table_.has(column) ? table_.number(column, least, most) : static_cast<std::uint32_t>(absent);
    };
    const auto of_value = [&](CsvTable::Column column, std::uint32_t most) {
      return !stores && table_.has(column) && table_.text(column).empty() ? 0 : optional(column, 0, most, 0);
    };
    row.record.key = context_.keys.key(key);
    row.record.key_size = optional(CsvTable::kKeySize, 0, kLargestSize, key.size());
    row.record.value_size = of_value(CsvTable::kValueSize, kLargestSize);
    row.record.ttl = of_value(CsvTable::kTtl, kAnyNumber);
    row.record.group = context_.keys.group(key);
    row.repeats = optional(CsvTable::kRepeats, 1, kMostRepeats, 1);
  }

  CsvTable table_;
  std::int64_t rows_read_ = 0;
  std::int64_t second_of_row_ = 0;
  bool has_next_row_ = false;
  std::vector<Row> rows_;  ///< Those of the second that is being played, and the first of the next.
  std::size_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TraceReader> twitter_reader(const ReaderContext& context) {
  // time, key, key size, value size, client, operation, TTL
  return std::make_unique<CacheCsvReader>(context, CsvTable::Places{0, 1, 2, 3, 5, 6, CsvTable::kAbsent});
}

std::unique_ptr<TraceReader> meta_reader(const ReaderContext& context) {
  return std::make_unique<CacheCsvReader>(context, std::nullopt);
}

}  // namespace ttlsim
