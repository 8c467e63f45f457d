#include "workload/synthetic.hpp"

#include <fmt/core.h>

#include <deque>
#include <queue>

#include "workload/steady_state.hpp"
#include "workload/stream.hpp"

namespace ttlsim {
namespace {

Request uncounted(Request write) {
  write.flags |= Request::kUncounted;
  return write;
}

struct GroupState {
  GroupState(const Group& of, std::size_t index, Seed seed)
      : group{of},
        popularity{of.keys, of.keys > 0 ? of.zipf : 0, of.ranks_per_key},
        preloads{of, index, Op::Set, seed, "preload"},
        later_reads{of, index, Op::Get, seed, "read_after"},
        delays{seed / "read_after"} {
    if (of.preload_steady)
      steady = (of.keys > 0 ? steady_population : steady_fresh_keys)(of, seed / "preload");
  }

  const Group& group;
  Popularity popularity;
  RequestMaker preloads;
  RequestMaker later_reads;
  Random delays;
  std::unique_ptr<SteadyState> steady;
  std::uint64_t next_number = 0;
};

class Synthetic final : public Source {
 public:
  Synthetic(const std::vector<Group>& groups, Time duration, Seed seed, KeyNames* names)
      : duration_{duration}, names_{names} {
    for (const Group& group : groups) {
      const Seed group_seed = seed / "workload" / group.name;
      groups_.emplace_back(group, groups_.size(), group_seed);
      add_streams(group.writes, Op::Set, group_seed, "writes");
      add_streams(group.reads, Op::Get, group_seed, "reads");
      add_streams(group.deletes, Op::Delete, group_seed, "deletes");
    }
  }

  std::size_t next(std::span<Request> batch) override {
    std::size_t count = 0;
    while (count < batch.size() && preloaded_groups_ < groups_.size()) {
      if (preload(groups_[preloaded_groups_], batch[count])) {
        ++count;
      } else {
        ++preloaded_groups_;
      }
    }
    while (count < batch.size()) {
      const Time next_request = waiting_.empty() ? kNever : waiting_.top().first;
      if (!later_.empty() && later_.top().time <= next_request) {
        const auto& [time, number, maker] = later_.top();
        const Request due = maker->make(time, number);
        batch[count++] = due.op == Op::Set ? uncounted(due) : due;
        later_.pop();
      } else if (next_request != kNever) {
        count += run_first_stream(batch.subspan(count));
      } else {
        break;
      }
    }
    if (count > 0) reached_ = batch[count - 1].time;
    return count;
  }

  Time end() const override { return duration_; }
  double progress() const override { return to_seconds(reached_) / to_seconds(duration_); }

 private:
  /// A later read, or a refill that a steady start has under way.
  struct Pending {
    Time time;
    std::uint64_t number;
    RequestMaker* maker;

    bool operator>(const Pending& other) const {
      return std::pair{time, number} > std::pair{other.time, other.number};
    }
  };
  struct GroupStream {
    GroupState& state;
    Stream stream;
  };
  template <typename Entry>
  using EarliestFirst = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  void add_streams(const Rate& rate, Op op, Seed group_seed, std::string_view kind) {
    GroupState& state = groups_.back();
    const Group& group = state.group;
    for (std::size_t term = 0; term < rate.size(); ++term) {
      const std::string purpose = fmt::format("{}/{}", kind, term);
      const Seed seed = group_seed / purpose;
      const Arrivals arrivals{rate[term], group.start, std::min(group.stop, duration_), seed / "arrivals"};
      const RequestMaker maker{group, groups_.size() - 1, op, group_seed, purpose};
      streams_.push_back(
          {state, {arrivals, group.keys > 0 ? &state.popularity : nullptr, seed / "keys", maker}});
      waiting_.emplace(streams_.back().stream.time(), streams_.size() - 1);
    }
  }

  bool preload(GroupState& state, Request& request) {
    if (state.steady) return preload_steady(state, request);
    if (state.next_number >= state.group.preload) return false;
    const std::uint64_t number = state.next_number++;
    request = uncounted(state.preloads.make(0, number));
    if (names_ != nullptr) record_names(state, {&number, 1});
    plan_reads(state, number, 0);
    return true;
  }

  bool preload_steady(GroupState& state, Request& request) {
    while (const SteadyKey* key = state.steady->next()) {
      state.next_number = key->number + 1;
      if (names_ != nullptr) record_names(state, {&key->number, 1});
      for (const double wait : key->reads) plan(state, state.later_reads, key->number, 0, wait);
      for (const double wait : key->refills) plan(state, state.preloads, key->number, 0, wait);
      if (!key->is_live()) continue;
      request = uncounted(state.preloads.make(0, key->number));
      request.deadline = std::isinf(key->deadline) ? kNoDeadline : ttl_millis(key->deadline);
      return true;
    }
    return false;
  }

  /// Takes requests from the earliest stream until another is due, which spares the queue most of them.
  std::size_t run_first_stream(std::span<Request> batch) {
    const std::size_t index = waiting_.top().second;
    waiting_.pop();
    auto& [state, stream] = streams_[index];
    const Time next_other = waiting_.empty() ? kNever : waiting_.top().first;
    const auto until = [&] { return later_.empty() ? next_other : std::min(next_other, later_.top().time); };
    // A write's later read could come before the next write.
    const bool one_by_one = !state.group.later_reads.empty();
    std::size_t count = 0;
    do {
      const Time time = stream.time();
      const std::span<Request> room = batch.subspan(count, one_by_one ? 1 : batch.size() - count);
      const auto numbers = stream.take(room, until(), state.next_number);
      count += numbers.size();
      if (one_by_one) plan_reads(state, numbers.front(), time);
      if (names_ != nullptr) record_names(state, numbers);
    } while (count < batch.size() && stream.time() < until());
    waiting_.emplace(stream.time(), index);
    return count;
  }

  void record_names(const GroupState& state, std::span<const std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) {
      names_->try_emplace(state.preloads.key(number), fmt::format("{}:{}", state.group.name, number + 1));
    }
  }

  void plan_reads(GroupState& state, std::uint64_t number, Time now) {
    for (const LaterRead& read : state.group.later_reads) {
      const double wait = read.delay.draw(now, state.delays);
      if (state.delays.unit() < read.share) plan(state, state.later_reads, number, now, wait);
    }
  }

  void plan(const GroupState& state, RequestMaker& maker, std::uint64_t number, Time now, double wait) {
    const Group& group = state.group;
    if (wait >= to_seconds(group.start - now) && wait < to_seconds(std::min(group.stop, duration_) - now))
      later_.push({now + from_seconds(wait), number, &maker});
  }

  Time duration_;
  KeyNames* names_;
  std::deque<GroupState> groups_;
  std::size_t preloaded_groups_ = 0;
  std::vector<GroupStream> streams_;
  EarliestFirst<std::pair<Time, std::size_t>> waiting_;
  EarliestFirst<Pending> later_;
  Time reached_ = 0;
};

}  // namespace

std::unique_ptr<Source> synthetic_source(const std::vector<Group>& groups, Time duration, Seed seed,
                                         KeyNames* names) {
  return std::make_unique<Synthetic>(groups, duration, seed, names);
}

}  // namespace ttlsim
