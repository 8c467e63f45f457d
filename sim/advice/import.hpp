#pragma once

#include "advice/observation.hpp"

namespace ttlsim {

struct Imported {
  std::string scenario;
  std::string report;  ///< For people.
};

/// Solves for a steady workload under which the server's model shows what INFO shows.
Imported import_scenario(const Observation& seen);

}  // namespace ttlsim
