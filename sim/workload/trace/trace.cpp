#include "workload/trace/trace.hpp"

#include <array>
#include <unordered_set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "engine/commands/table.hpp"
#include "workload/trace/reader.hpp"

namespace ttlsim {
namespace {

struct Format {
  std::string_view name;
  std::unique_ptr<TraceReader> (*open)(const ReaderContext&);
  bool names_keys = true;
  bool has_commands = false;
};

constexpr auto kFormats =
    std::to_array<Format>({{.name = "twitter", .open = twitter_reader},
                           {.name = "twr", .open = twr_reader, .names_keys = false},
                           {.name = "meta", .open = meta_reader},
                           {.name = "monitor", .open = monitor_reader, .has_commands = true}});

bool is_read(const Request& request) { return request.op == Op::Get || request.op == Op::Peek; }

/// Counts reads of keys that the trace had not written. Past 65,536 keys it follows an ever smaller share
/// of the positions and scales up, so that its memory does not follow the file's length.
class UnwrittenReads {
 public:
  void note(const Request& request) {
    if (request.op == Op::Command && !request.detail.command->spec->action.on_each_key) {
      for (const KeyName& key : request.detail.command->keys) note_write(key.key);
    }
    if (request.key > followed_) return;
    if (request.op == Op::Set || request.op == Op::Modify) note_write(request.key);
    if (is_read(request) && !written_.contains(request.key)) reads_ += weight_;
  }
  double reads() const { return reads_; }
  bool exact() const { return weight_ == 1; }

 private:
  void note_write(Key key) {
    if (key <= followed_) written_.insert(key);
    if (written_.size() < 65'536) return;
    followed_ /= 8;
    weight_ *= 8;
    std::erase_if(written_, [this](Key written) { return written > followed_; });
  }

  std::unordered_set<Key> written_;
  Key followed_ = kNoKey;
  double weight_ = 1;
  double reads_ = 0;
};

class TraceSource final : public Source {
 public:
  TraceSource(const Trace& trace, const Replay& replay, Seed seed, KeyNames* names)
      : trace_{trace},
        duration_{replay.duration},
        bytes_{trace.path},
        keys_{trace.prefixes, trace.other_group, seed, names, replay.for_cluster},
        ttls_{seed / "trace" / "ttl"},
        fixed_ttl_{trace.ttl ? trace.ttl->fixed() : std::nullopt},
        reader_{find_named(kFormats, trace.format)->open({trace, replay, bytes_, keys_, oddities_})} {}

  std::size_t next(std::span<Request> batch) override {
    if (cut_) return 0;
    batch = batch.first(reader_->next(batch));
    if (batch.empty() && !any_) {
      std::vector<std::string> reasons;
      for (const Note& note : notes()) reasons.push_back(note.text);
      refuse("{}: no requests found; is it a trace in the {} format? {}", bytes_.name(), trace_.format,
             join(reasons, "; "));
    }
    any_ = true;
    if (duration_ && !batch.empty() && batch.back().time >= *duration_) {
      cut_ = true;
      batch = {batch.begin(), std::ranges::lower_bound(batch, *duration_, {}, &Request::time)};
    }
    if (!trace_.set_on_miss) {
      for (const Request& request : batch) unwritten_.note(request);
    }
    complete(batch);
    return batch.size();
  }

  Time end() const override { return duration_ ? *duration_ : reader_->end(); }
  double progress() const override { return bytes_.progress(); }
  bool was_cut_short() const override { return cut_; }

  Notes notes() const override {
    Notes notes;
    for (const auto& [kind, count] : oddities_.counts()) {
      notes.emplace_back(kind).text =
          fmt::format("{}: {} ({})", bytes_.name(), kind.text, show_count(static_cast<double>(count)));
    }
    if (const std::vector<std::string> unused = keys_.unused_prefixes(); any_ && !unused.empty()) {
      std::vector<std::string> quoted;
      std::ranges::transform(unused, std::back_inserter(quoted), quote);
      notes.emplace_back(
          fmt::format("{}: no key starts with the prefix {} of trace.groups; a prefix is plain text, "
                      "without wildcards, and its case matters",
                      bytes_.name(), join(quoted, " or ")));
    }
    if (unwritten_.reads() > 0) {
      notes.emplace_back(
          fmt::format(R"({}: {}{} reads were of keys never written before in the trace; they miss, )"
                      R"(unless you set "on_miss": "set" and a "ttl")",
                      bytes_.name(), unwritten_.exact() ? "" : "roughly ", show_count(unwritten_.reads())));
    }
    const Time played = cut_ ? end() : reader_->end();
    if (from_millis(longest_ttl_) > played) {
      notes.push_back(Note::warning(
          fmt::format("{}: the trace is shorter than its TTLs ({} against up to {}), so it shows "
                      "fewer stale keys than the real server holds",
                      bytes_.name(), show_seconds(to_seconds(played)),
                      show_seconds(to_seconds(from_millis(longest_ttl_))))));
    }
    return notes;
  }

 private:
  /// Adds what the scenario says and the trace does not.
  void complete(std::span<Request> batch) {
    // Copies stay in registers, where members would be read again after each store.
    const bool set_on_miss = trace_.set_on_miss;
    const std::optional<Millis> fixed_ttl = fixed_ttl_;
    Millis longest_ttl = longest_ttl_;
    for (Request& request : batch) {
      if (set_on_miss && is_read(request) && request.flags == 0) request.flags = Request::kSetOnMiss;
      const Millis now = clock_millis(request.time);
      if (request.has(Request::kSetOnMiss | Request::kUnknownTtl)) {
        if (fixed_ttl) {
          request.deadline = deadline_after(request.time, *fixed_ttl);
        } else if (trace_.ttl) {
          trace_.ttl->apply(request, ttls_);
        }
      }
      if (request.deadline != kNoDeadline) longest_ttl = std::max(longest_ttl, request.deadline - now);
    }
    longest_ttl_ = longest_ttl;
  }

  const Trace& trace_;
  std::optional<Time> duration_;
  ByteStream bytes_;
  KeyMapper keys_;
  Random ttls_;
  std::optional<Millis> fixed_ttl_;
  Oddities oddities_;
  std::unique_ptr<TraceReader> reader_;
  UnwrittenReads unwritten_;
  Millis longest_ttl_ = 0;
  bool any_ = false;
  bool cut_ = false;
};

}  // namespace

std::vector<std::string> trace_formats() { return names_of(kFormats); }

bool Trace::names_keys() const { return find_named(kFormats, format)->names_keys; }

bool Trace::has_commands() const { return find_named(kFormats, format)->has_commands; }

bool Trace::is_pipe() const { return path == "-" || std::filesystem::is_other(path); }

std::uint64_t Trace::fingerprint() const {
  constexpr std::size_t kBlock = std::size_t{64} << 10;
  constexpr std::size_t kBlocks = 256;
  File file = File::input(path);
  const std::size_t size = std::filesystem::file_size(path);
  std::uint64_t hash = size;
  for (std::size_t at = 0; at < size; at += std::max(kBlock, size / kBlocks))
    hash = hash_text(file.read_at(at, kBlock), hash);
  return hash;
}

std::unique_ptr<Source> trace_source(const Trace& trace, const Replay& replay, Seed seed, KeyNames* names) {
  return std::make_unique<TraceSource>(trace, replay, seed, names);
}

}  // namespace ttlsim
