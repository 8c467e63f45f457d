#include "workload/script.hpp"

#include <array>

#include "core/text.hpp"
#include "core/units.hpp"
#include "workload/commands.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

/// A script may give these commands any arguments after the key, where a server would insist on their form.
struct Shorthand {
  std::string_view commands;
  std::uint16_t flags = 0;
};

constexpr auto kShorthands = std::to_array<Shorthand>({
    {"incr decr incrby decrby", Request::kIntegerValue},
    {"append setrange setbit incrbyfloat hset hmset hsetnx hincrby hincrbyfloat lpush rpush sadd zadd "
     "zincrby xadd"},
    {"lpushx rpushx lset linsert hdel lpop rpop lrem ltrim srem spop zrem zpopmin zpopmax zremrangebyscore "
     "zremrangebyrank",
     Request::kIfPresent},
});

class Script final : public Source {
 public:
  Script(const std::vector<std::string>& lines, const Replay& replay, const KeyMapper& keys)
      : duration_{replay.duration.value_or(0)}, context_{.epoch = replay.epoch.value_or(0)} {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      try {
        add_line(i, lines[i], replay, keys);
      } catch (const BadCommand& problem) {
        // The line itself may hold a value or a password.
        refuse("script.{}: {}", i, problem.what());
      }
    }
    std::ranges::stable_sort(requests_, {}, &Request::time);
    const auto end = std::ranges::upper_bound(requests_, duration_, {}, &Request::time);
    left_ = {requests_.begin(), end};
    const auto counted = [](const Request& request) { return !request.has(Request::kUncounted); };
    if (const auto unplayed = std::count_if(end, requests_.end(), counted); unplayed > 0) {
      notes_.emplace_back(
          fmt::format("script: {} of its requests come after the duration of {} and were not played",
                      unplayed, show_seconds(to_seconds(duration_))));
    }
  }

  std::size_t next(std::span<Request> batch) override {
    const std::size_t count = std::min(batch.size(), left_.size());
    std::ranges::copy(left_.first(count), batch.begin());
    left_ = left_.subspan(count);
    return count;
  }
  Time end() const override { return duration_; }
  double progress() const override { return 0; }
  Notes notes() const override { return notes_; }

 private:
  void add_line(std::size_t number, std::string_view line, const Replay& replay, const KeyMapper& keys) {
    std::vector<std::string> words;
    if (!split_words(line, words)) throw BadCommand{"a quote is not closed"};
    if (words.empty()) return;
    const auto seconds = parse_seconds(words.front());
    if (!seconds || *seconds < 0 || *seconds > to_seconds(kLongestRun) || words.size() < 2) {
      throw BadCommand{R"(a line is a time from 0 to 10 years and a command, like "5s GET key")"};
    }
    context_.time = from_seconds(*seconds);
    words.erase(words.begin());
    follow_connection(words, replay.databases);
    try {
      std::vector<std::string> moved_from = words;
      if (commands_.translate(moved_from, context_, keys, requests_) && !replay.field_ttl_advice.empty())
        throw BadCommand{fmt::format("{}: {}", words.front(), replay.field_ttl_advice)};
    } catch (const BadCommand& problem) {
      if (!add_shorthand(words, keys)) throw;
      if (!notes_.empty()) return;
      notes_.emplace_back(
          fmt::format("script.{}: {}. Such a line is played as a write whose members are not followed",
                      number, problem.what()));
    }
  }

  void follow_connection(const std::vector<std::string>& words, std::size_t databases) {
    const std::string name = lower(words.front());
    if (name == "multi" || name == "exec" || name == "discard") context_.may_block = name != "multi";
    if (name != "select") return;
    const auto db = parse<std::uint16_t>(words.back());
    if (!db || *db >= databases) {
      throw BadCommand{fmt::format(
          "SELECT needs a database below {}, which is all that the chosen policies have", databases)};
    }
    context_.db = *db;
  }

  bool add_shorthand(const std::vector<std::string>& words, const KeyMapper& keys) {
    const auto shorthand = std::ranges::find_if(kShorthands, [&](const Shorthand& row) {
      return std::ranges::count(split(row.commands, ' '), lower(words.front())) > 0;
    });
    if (shorthand == kShorthands.end() || words.size() < (shorthand->flags == 0 ? 3 : 2)) return false;
    Request& request = requests_.emplace_back(Request{.time = context_.time,
                                                      .key = keys.key(words[1]),
                                                      .key_size = static_cast<std::uint32_t>(words[1].size()),
                                                      .db = context_.db,
                                                      .flags = shorthand->flags,
                                                      .op = Op::Modify});
    for (const std::string& word : std::span{words}.subspan(2))
      request.value_size += static_cast<std::uint32_t>(word.size());
    return true;
  }

  Time duration_;
  CommandContext context_;
  CommandTranslator commands_;
  std::vector<Request> requests_;
  std::span<const Request> left_;
  Notes notes_;
};

}  // namespace

std::unique_ptr<Source> script_source(const std::vector<std::string>& lines, const Replay& replay,
                                      const KeyMapper& keys) {
  return std::make_unique<Script>(lines, replay, keys);
}

}  // namespace ttlsim
