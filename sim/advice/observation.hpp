#pragma once

#include "core/note.hpp"
#include "info/config.hpp"
#include "info/info.hpp"

namespace ttlsim {

/// What one or two INFO dumps, and perhaps a configuration, say about a server.
struct Observation {
  std::string release;
  const Model* model = nullptr;
  std::map<std::string, Value> settings;
  std::map<int, Info::Database> databases;  ///< Means of the dumps.
  double used_bytes = 0;                    ///< By keys and tables.
  double other_bytes = 0;                   ///< The rest of what counts against maxmemory.
  double expiry_rate = 0;                   ///< Keys a second.
  std::optional<double> lazy_share;         ///< Of those, what commands removed, if the server says.
  std::optional<double> stale_percent;
  bool effort_known = false;
  std::string period;  ///< Over what time the rates were taken, in words.
  Notes notes;

  double total(double Info::Database::* count) const;
};

/// Refuses dumps that leave no expiry rate to solve for. They may come in either order.
Observation observe(std::vector<Info> dumps, const std::optional<ServerConfig>& config);

}  // namespace ttlsim
