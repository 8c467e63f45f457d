#pragma once

#include <deque>
#include <map>

#include "engine/server/server.hpp"
#include "harness.hpp"
#include "naive_segments.hpp"

namespace ttlsim {

/// A request, or a command on strings that the server is given as text.
struct Step : Request {
  enum class Verb : std::uint8_t { Plain, Set, GetDel, Expire, Rename, FlushDb, FlushAll };

  Verb verb = Verb::Plain;
  std::string_view options = {};
  Key new_key = 0;

  bool says(std::string_view option) const { return options.find(option) != std::string_view::npos; }
};

/// Applies requests to a std::map by Redis's rules and keeps totals of its own. From the server it learns
/// only which keys background work removed, and whether a key within the model's precision still counts as
/// there.
class NaiveServer final : public KeyObserver {
 public:
  NaiveServer(const PolicyType& model, const Settings& settings, const RunOptions& options);

  void play(const Step& request);
  /// Ends the run and compares the totals.
  Results finish(Time end);

  void on_insert(KeyRef /*key*/) override { has_written_ = true; }
  void on_update(KeyRef /*key*/, const StoredKey& /*before*/, bool /*new_value*/) override {
    has_written_ = true;
  }
  void on_remove(KeyRef key, Cause cause) override;

 private:
  using Name = std::pair<std::uint16_t, Key>;
  struct Entry {
    Step value;  ///< The write that gave it its size and group.
    Millis deadline = kNoDeadline;
    Time since = 0;
    Time readable_until = 0;  ///< Between these two the model may go either way.
    Time gone_from = 0;
  };
  /// Sums over the window.
  struct Totals {
    double key_seconds = 0;
    double ttl_key_seconds = 0;
    double byte_seconds = 0;
    double stale_seconds = 0;
    double stale_byte_seconds = 0;
    std::int64_t requests = 0;
    std::int64_t reads = 0;
    std::int64_t hits = 0;
  };

  Time now() const { return server_.clock().now(); }
  Millis now_ms() const { return server_.clock().now_ms(); }
  std::int64_t bytes_of(const Request& value, bool has_ttl) const;
  bool is_readable(const Name& name);

  void write_refills_due_by(Time time);
  void send(const Step& request);
  void run(const Step& request, const std::function<void()>& run_on_server);
  void apply(const Step& request);
  void apply_plain(const Request& request);
  bool read(const Request& request);
  void write(const Step& request);
  void expire(const Step& request);
  void rename(const Step& request);
  void set_deadline(const Name& name, Millis deadline);
  void store(const Name& name, Step value, Millis deadline);
  void erase(const Name& name, bool counts_stale_time = true);
  void remove_unasked(const Name& name, Cause cause);
  void compare(const Name& name);

  const PolicyType& model_;
  RunOptions options_;
  Layout layout_;
  Server server_;
  std::optional<NaiveSegments> segments_;
  std::map<Name, Entry> keys_;
  std::deque<Step> refills_;
  std::vector<Totals> totals_;

  // Of the request under way.
  const Step* request_ = nullptr;
  bool found_ = false;
  bool found_target_ = false;
  bool has_written_ = false;
  std::vector<std::pair<Name, Cause>> removed_after_writing_;
};

}  // namespace ttlsim
