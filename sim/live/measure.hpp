#pragma once

#include "report/sheets.hpp"
#include "scenario/scenario_file.hpp"

namespace ttlsim {

/// A scenario made ready for one server binary.
class Measurement {
 public:
  /// Starts the binary once to learn its release and allocator. It refuses what cannot be played.
  Measurement(const ScenarioFile& file, Overrides overrides, std::string binary);

  /// With one policy: the model of that server, with the settings that the server will get.
  const Scenario& scenario() const { return scenario_; }
  const std::string& scenario_text() const { return scenario_text_; }
  const std::string& release() const { return release_; }

  struct Run {
    RunLabel label;
    Results results;
  };
  /// The real server, then the model. It takes the scenario's duration.
  std::array<Run, 2> run() const;

 private:
  std::vector<std::string> server_options() const;

  std::string binary_;
  std::string release_;
  bool guards_debug_ = false;
  bool reports_cpu_ = false;
  Scenario scenario_;
  std::string scenario_text_;
};

}  // namespace ttlsim
