#include "workload/script.hpp"

#include "core/text.hpp"
#include "core/units.hpp"
#include "workload/commands.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

class Script final : public Source {
 public:
  Script(std::vector<Request> requests, Time duration) : requests_{std::move(requests)}, duration_{duration} {
    std::ranges::stable_sort(requests_, {}, &Request::time);
    left_ = {requests_.begin(), std::ranges::upper_bound(requests_, duration, {}, &Request::time)};
    unplayed_ = requests_.size() - left_.size();
  }

  std::size_t next(std::span<Request> batch) override {
    const std::size_t count = std::min(batch.size(), left_.size());
    std::ranges::copy(left_.first(count), batch.begin());
    left_ = left_.subspan(count);
    return count;
  }
  Time end() const override { return duration_; }
  double progress() const override { return 0; }
  Notes notes() const override {
    if (unplayed_ == 0) return {};
    return {fmt::format("script: {} of its requests come after the duration of {} and were not played",
                        unplayed_, show_seconds(to_seconds(duration_)))};
  }

 private:
  std::vector<Request> requests_;
  std::span<const Request> left_;
  std::size_t unplayed_;
  Time duration_;
};

void add_line(std::string_view line, std::size_t databases, const KeyMapper& keys, CommandContext& context,
              std::vector<Request>& requests) {
  std::vector<std::string> words;
  if (!split_words(line, words)) throw BadCommand{"a quote is not closed"};
  if (words.empty()) return;
  const auto seconds = parse_seconds(words.front());
  if (!seconds || *seconds < 0 || *seconds > to_seconds(kLongestRun) || words.size() < 2) {
    throw BadCommand{R"(a line is a time from 0 to 10 years and a command, like "5s GET key")"};
  }
  context.time = from_seconds(*seconds);
  if (lower(words[1]) == "select") {
    const auto db = parse<std::uint16_t>(words.back());
    if (!db || *db >= databases) {
      throw BadCommand{fmt::format(
          "SELECT needs a database below {}, which is all that the chosen policies have", databases)};
    }
    context.db = *db;
  }
  translate_command(std::span{words}.subspan(1), context, keys, requests);
}

}  // namespace

std::unique_ptr<Source> script_source(const std::vector<std::string>& lines, Time duration, Millis epoch,
                                      std::size_t databases, const KeyMapper& keys) {
  std::vector<Request> requests;
  CommandContext context{.epoch = epoch};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    try {
      add_line(lines[i], databases, keys, context, requests);
    } catch (const BadCommand& problem) {
      refuse("script.{}: {}: {}", i, quote(lines[i]), problem.what());
    }
  }
  return std::make_unique<Script>(std::move(requests), duration);
}

}  // namespace ttlsim
