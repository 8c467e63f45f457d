#include "advice/observation.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace ttlsim {
namespace {

/// The stretch of a server's life over which rates are taken.
class Interval {
 public:
  /// Without an earlier dump, it starts when the server did.
  Interval(const Info* earlier, const Info& later) : earlier_{earlier}, later_{later} {
    const bool precise =
        earlier != nullptr && earlier->has("server_time_usec") && later.has("server_time_usec");
    seconds_ = precise ? growth("server_time_usec") / 1e6 : growth("uptime_in_seconds");
  }

  double seconds() const { return seconds_; }
  bool has(const std::string& counter) const {
    return later_.has(counter) && (earlier_ == nullptr || earlier_->has(counter));
  }
  double growth(const std::string& counter) const {
    return later_.number(counter) - (earlier_ == nullptr ? 0 : earlier_->number(counter));
  }
  double rate(const std::string& counter) const { return has(counter) ? growth(counter) / seconds_ : 0; }

 private:
  const Info* earlier_;
  const Info& later_;
  double seconds_;
};

void require_one_life(const Info& a, const Info& b) {
  const auto differ = [&](const char* field) {
    return a.has(field) && b.has(field) && lower(a.text(field)) != lower(b.text(field));
  };
  const std::string both = a.name() + " and " + b.name();
  if (differ("redis_version") || differ("valkey_version") || differ("tcp_port") || differ("executable") ||
      differ("config_file")) {
    refuse(
        "{} are dumps of two different servers: their version, port or paths differ; take both from one "
        "server",
        both);
  }
  if (differ("run_id") || differ("process_id")) {
    refuse(
        "{} have different run ids: there was a restart between them, or they are dumps of two servers; take "
        "two new dumps, or give only one",
        both);
  }
}

void put_in_order(std::vector<Info>& dumps, Notes& notes) {
  require_one_life(dumps[0], dumps[1]);
  if (Interval{dumps.data(), dumps[1]}.seconds() < 0) {
    std::swap(dumps[0], dumps[1]);
    notes.emplace_back("the dumps were given in the wrong order, and were swapped");
  }
  if (Interval{dumps.data(), dumps[1]}.growth("expired_keys") < 0) {
    refuse(
        "{}: expired_keys is lower than in {}: there was a restart or a CONFIG RESETSTAT between them; take "
        "two new dumps",
        dumps[1].name(), dumps[0].name());
  }
}

void check_coverage(const Info& info, Observation& seen) {
  const std::string role = lower(info.text("role"));
  if (role == "slave" || role == "replica") {
    refuse(
        "{}: this is a replica, which expires nothing itself and waits for its primary; take the dumps there",
        info.name());
  }
  const bool cluster = info.text("cluster_enabled") == "1" || lower(info.text("redis_mode")) == "cluster" ||
                       lower(info.text("server_mode")) == "cluster";
  if (cluster && make_layout(seen.model->own_layout, {}).tables.shrinks_on_delete) {
    seen.notes.push_back(Note::warning(
        "cluster mode keeps a pair of tables per slot in this release, which the model does "
        "not cover; it takes the node for one standalone server, so read its figures as rough"));
  }
  if (info.has("mem_allocator") && !lower(info.text("mem_allocator")).starts_with("jemalloc")) {
    seen.notes.emplace_back(
        "the server does not use jemalloc, so the value size below absorbs another allocator's overhead");
  }
}

void take_levels(const std::vector<Info>& dumps, Observation& seen) {
  constexpr double kEmptyServer = 900'000;
  const auto count = static_cast<double>(dumps.size());
  for (const Info& dump : dumps) {
    const auto part = [&](const char* field) { return dump.find(field).value_or(0); };
    const double uncounted = part("mem_clients_slaves") + part("mem_aof_buffer");
    const double other = dump.find("used_memory_startup").value_or(kEmptyServer) +
                         part("mem_clients_normal") + part("mem_replication_backlog") +
                         part("used_memory_scripts") + part("mem_cluster_links");
    seen.other_bytes += other / count;
    seen.used_bytes += std::max(dump.number("used_memory") - other - uncounted, 0.0) / count;
    if (const auto percent = dump.find("expired_stale_perc"))
      seen.stale_percent = seen.stale_percent.value_or(0) + *percent / count;
    for (const auto& [number, database] : dump.databases()) {
      Info::Database& mean = seen.databases[number];
      mean.keys += database.keys / count;
      mean.expires += database.expires / count;
      if (database.avg_ttl > 0)
        mean.avg_ttl = mean.avg_ttl > 0 ? (mean.avg_ttl + database.avg_ttl) / 2 : database.avg_ttl;
    }
  }
}

void take_settings(const Info& info, const std::optional<ServerConfig>& config, Observation& seen) {
  if (config) {
    seen.settings = config->settings;
    seen.notes.insert(seen.notes.end(), config->notes.begin(), config->notes.end());
  }
  // INFO shows what is in force, which CONFIG SET or dynamic-hz may have moved from the file.
  const auto in_force = [&](const std::string& name, const Value& value) {
    if (seen.settings.contains(name) && seen.settings[name] != value) {
      seen.notes.emplace_back(
          fmt::format("INFO and the configuration disagree on {}; INFO's value is used", with_dashes(name)));
    }
    seen.settings[name] = value;
  };
  if (const auto hz = info.find("hz")) in_force("hz", std::clamp(std::round(*hz), 1.0, 500.0));
  if (info.find("hz") > info.find("configured_hz") && info.has("configured_hz")) {
    seen.notes.emplace_back(fmt::format(
        "dynamic-hz has raised hz from {} to {} for the many clients; the scenario uses that, and "
        "a lower setting would not take effect",
        info.number("configured_hz"), info.number("hz")));
  }
  if (const auto limit = info.find("maxmemory")) in_force("maxmemory", *limit);
  if (info.has("maxmemory_policy")) in_force("maxmemory_policy", lower(info.text("maxmemory_policy")));
  if (const auto policy = seen.settings.find("maxmemory_policy"); policy != seen.settings.end()) {
    auto& name = std::get<std::string>(policy->second);
    if (std::ranges::count(find_named(seen.model->settings, "maxmemory_policy")->choices, name) == 0) {
      name = name.starts_with("volatile") ? "volatile-lru" : "allkeys-lru";
      seen.notes.emplace_back("the server's eviction policy is not modelled; " + name + " stands in for it");
    }
  }
  const double needed = seen.databases.rbegin()->first + 1;
  const auto databases = seen.settings.find("databases");
  if (needed > (databases == seen.settings.end() ? 16 : std::get<double>(databases->second)))
    seen.settings["databases"] = needed;
  std::erase_if(seen.settings, [&](const auto& setting) {
    return find_named(seen.model->settings, setting.first) == nullptr;
  });
  // A configuration with a note is incomplete, and may not show the effort.
  const bool whole_config = config && config->notes.empty();
  seen.effort_known = whole_config || seen.settings.contains("active_expire_effort") ||
                      find_named(seen.model->settings, "active_expire_effort") == nullptr;
}

void take_rates(const std::vector<Info>& dumps, Observation& seen) {
  const Info& last = dumps.back();
  const Interval interval{dumps.size() > 1 ? dumps.data() : nullptr, last};
  if (interval.seconds() <= 0)
    refuse("{}: no time passed before this dump, so there is no expiry rate; take two, a minute apart",
           last.name());
  seen.period = dumps.size() > 1
                    ? fmt::format("the {} between two INFO dumps", show_seconds(interval.seconds()))
                    : fmt::format("the {} since start-up", show_seconds(interval.seconds()));
  const double expired = interval.growth("expired_keys");
  if (expired == 0) {
    refuse(
        "{}: no key expired in {}, so there is no expiry rate to solve for. Expiry is not the problem, or "
        "the dumps should be further apart",
        last.name(), seen.period);
  }
  seen.expiry_rate = expired / interval.seconds();
  if (interval.has("expired_keys_active"))
    seen.lazy_share = std::clamp(1 - interval.growth("expired_keys_active") / expired, 0.0, 1.0);
  if (dumps.size() == 1) {
    seen.notes.emplace_back(
        "with one dump, rates are averages since start-up; a second dump, a minute or more later, gives "
        "today's");
  }
  if (interval.rate("evicted_keys") > 0) {
    seen.notes.push_back(
        Note::warning(fmt::format("the server also evicts {} keys a second, which expiry cannot explain; the "
                                  "scenario writes only the keys that expire",
                                  show_count(interval.rate("evicted_keys")))));
  }
}

void note_drift(const std::vector<Info>& dumps, Observation& seen) {
  double earlier = 0;
  for (const auto& [number, database] : dumps.front().databases()) earlier += database.expires;
  const double drift = 2 * (1 - earlier / seen.total(&Info::Database::expires));
  if (std::abs(drift) < 0.1) return;
  seen.notes.push_back(Note::warning(
      fmt::format("keys with a TTL changed by {:+.0f}% between the dumps, so the server is not in a "
                  "steady state; the scenario holds their mean",
                  100 * drift)));
}

}  // namespace

double Observation::total(double Info::Database::* count) const {
  double sum = 0;
  for (const auto& [number, database] : databases) sum += database.*count;
  return sum;
}

Observation observe(std::vector<Info> dumps, const std::optional<ServerConfig>& config) {
  Observation seen;
  // An excerpt may lack the version, which the other dump then supplies.
  const Info& versioned = dumps.front().has("redis_version") ? dumps.front() : dumps.back();
  seen.release = versioned.release();
  seen.model = &versioned.model();
  if (dumps.size() > 1) put_in_order(dumps, seen.notes);
  const Info& last = dumps.back();
  check_coverage(last, seen);
  for (const Info& dump : dumps) {
    if (!dump.databases().empty()) continue;
    refuse(
        "{}: there is no line like db0:keys=...: the server holds no keys, with a TTL or without, or the "
        "dump lacks its Keyspace section",
        dump.name());
  }
  take_levels(dumps, seen);
  if (seen.total(&Info::Database::expires) == 0) {
    refuse("{}: no key has a TTL (expires=0), so none is stale and expiry is not the problem", last.name());
  }
  take_rates(dumps, seen);
  take_settings(last, config, seen);
  note_drift(dumps, seen);
  return seen;
}

}  // namespace ttlsim
