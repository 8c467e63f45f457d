#include "workload/synthetic.hpp"

#include <fmt/core.h>

#include <deque>
#include <queue>

#include "workload/popularity.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

/// Makes one kind of request for a group. It has its own streams for TTLs and sizes, and draws from them
/// for every request that could write, so no request depends on another kind's rate or on a hit.
class Maker {
 public:
  Maker(const Group& group, std::size_t index, Op op, Seed group_seed, std::string_view purpose)
      : group_{group},
        salt_{(group_seed / "positions").value()},
        ttls_{group_seed / purpose / "ttl"},
        sizes_{group_seed / purpose / "size"} {
    blank_.op = op;
    blank_.group = static_cast<std::uint16_t>(index);
    blank_.db = group.db;
    blank_.key_size = group.key_size;
    if (op == Op::Get && group.set_on_miss) blank_.flags |= Request::kSetOnMiss;
    if (op == Op::Get && group.refresh_on_hit) blank_.flags |= Request::kRefreshOnHit;
    const bool writes = op == Op::Set || blank_.flags != 0;
    // What never varies is worked out once.
    if (writes) fixed_ttl_ = group.ttl.fixed();
    draws_ttl_ = writes && !fixed_ttl_;
    draws_size_ = writes && group.value_size.form != Distribution::Form::Fixed;
    if (!draws_size_) blank_.value_size = static_cast<std::uint32_t>(group.value_size.a);
  }

  void make(Request& request, Time time, std::uint64_t number, KeyNames* names) {
    request = blank_;
    request.time = time;
    request.key = key_of(salt_ + number);
    if (names != nullptr) record_name(request.key, number, *names);
    if (fixed_ttl_) request.deadline = deadline_after(time, *fixed_ttl_);
    if (draws_ttl_) group_.ttl.apply(request, ttls_);
    if (!draws_size_) return;
    request.value_size =
        static_cast<std::uint32_t>(std::min(group_.value_size.draw(time, sizes_) + 0.5, kLargestValue));
  }

 private:
  [[gnu::cold]] void record_name(Key key, std::uint64_t number, KeyNames& names) const {
    names.try_emplace(key, fmt::format("{}:{}", group_.name, number + 1));
  }

  const Group& group_;
  std::uint64_t salt_;
  Random ttls_;
  Random sizes_;
  Request blank_;
  std::optional<Millis> fixed_ttl_;
  bool draws_ttl_;
  bool draws_size_;
};

struct GroupState {
  GroupState(const Group& of, std::size_t index, Seed seed)
      : group{of},
        popularity{of.keys, of.keys > 0 ? of.zipf : 0},
        preloads{of, index, Op::Set, seed, "preload"},
        later_reads{of, index, Op::Get, seed, "read_after"},
        delays{seed / "read_after"} {
    if (of.preload_steady) steady.emplace(of, seed / "preload");
  }

  const Group& group;
  Popularity popularity;
  Maker preloads;
  Maker later_reads;
  Random delays;
  std::optional<SteadyState> steady;
  std::uint64_t next_number = 0;
};

/// A stream's ranks. Drawing them in a tight loop lets the processor overlap the draws.
class Ranks {
 public:
  Ranks(const Popularity& popularity, Seed seed) : popularity_{popularity}, random_{seed} {}

  std::uint64_t next() {
    if (next_ == ahead_.size()) {
      for (std::uint64_t& rank : ahead_) rank = popularity_.draw(random_);
      next_ = 0;
    }
    return ahead_[next_++];
  }

 private:
  const Popularity& popularity_;
  Random random_;
  std::array<std::uint64_t, 32> ahead_{};
  std::size_t next_ = ahead_.size();
};

/// One term of one of a group's rates.
struct Stream {
  GroupState& state;
  Arrivals arrivals;
  Ranks ranks;
  Maker maker;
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
        later_.top().state->later_reads.make(batch[count++], later_.top().time, later_.top().number, names_);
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
  struct PendingRead {
    Time time;
    std::uint64_t number;
    GroupState* state;

    bool operator>(const PendingRead& other) const {
      return std::pair{time, number} > std::pair{other.time, other.number};
    }
  };
  template <typename Entry>
  using EarliestFirst = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  void add_streams(const Rate& rate, Op op, Seed group_seed, std::string_view kind) {
    GroupState& state = groups_.back();
    const Group& group = state.group;
    for (std::size_t term = 0; term < rate.size(); ++term) {
      const std::string purpose = fmt::format("{}/{}", kind, term);
      const Seed seed = group_seed / purpose;
      streams_.push_back(
          {state, Arrivals{rate[term], group.start, std::min(group.stop, duration_), seed / "arrivals"},
           Ranks{state.popularity, seed / "keys"},
           Maker{group, groups_.size() - 1, op, group_seed, purpose}});
      waiting_.emplace(streams_.back().arrivals.time(), streams_.size() - 1);
    }
  }

  bool preload(GroupState& state, Request& request) {
    const auto live = state.steady ? state.steady->next() : std::nullopt;
    if (!live && state.next_number >= state.group.preload) return false;
    const std::uint64_t number = live ? live->number : state.next_number;
    state.next_number = number + 1;
    state.preloads.make(request, 0, number, names_);
    request.flags |= Request::kUncounted;
    if (live) request.deadline = std::isinf(live->remaining) ? kNoDeadline : ttl_millis(live->remaining);
    plan_reads(state, number, 0, live ? live->age : 0);
    return true;
  }

  /// Takes requests from the earliest stream until another is due, which spares the queue most of them.
  std::size_t run_first_stream(std::span<Request> batch) {
    const std::size_t index = waiting_.top().second;
    waiting_.pop();
    Time until = waiting_.empty() ? kNever : waiting_.top().first;
    Stream& stream = streams_[index];
    GroupState& state = stream.state;
    const bool fresh = state.group.keys == 0;
    std::size_t count = 0;
    do {
      const Time time = stream.arrivals.time();
      const std::uint64_t number = fresh ? state.next_number++ : stream.ranks.next();
      stream.maker.make(batch[count++], time, number, names_);
      stream.arrivals.advance();
      if (!state.group.later_reads.empty()) plan_reads(state, number, time, 0);
      if (!later_.empty()) until = std::min(until, later_.top().time);
    } while (count < batch.size() && stream.arrivals.time() < until);
    waiting_.emplace(stream.arrivals.time(), index);
    return count;
  }

  /// Plans the later reads of a key that was written `age` seconds before `now`.
  void plan_reads(GroupState& state, std::uint64_t number, Time now, double age) {
    const double left = to_seconds(std::min(state.group.stop, duration_) - now);
    for (const LaterRead& read : state.group.later_reads) {
      const double wait = read.delay.draw(now, state.delays) - age;
      if (state.delays.unit() >= read.share || wait < to_seconds(state.group.start - now) || wait >= left)
        continue;
      later_.push({now + from_seconds(wait), number, &state});
    }
  }

  Time duration_;
  KeyNames* names_;
  std::deque<GroupState> groups_;
  std::size_t preloaded_groups_ = 0;
  std::vector<Stream> streams_;
  EarliestFirst<std::pair<Time, std::size_t>> waiting_;
  EarliestFirst<PendingRead> later_;
  Time reached_ = 0;
};

}  // namespace

std::unique_ptr<Source> synthetic_source(const std::vector<Group>& groups, Time duration, Seed seed,
                                         KeyNames* names) {
  return std::make_unique<Synthetic>(groups, duration, seed, names);
}

}  // namespace ttlsim
