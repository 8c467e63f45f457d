#pragma once

#include <memory>

#include "scenario/scenario.hpp"

namespace ttlsim {

/// PATH=VALUE, as given to --set.
struct Assignment {
  std::string path;
  std::string value;

  /// `option` names the text's origin in a message.
  static Assignment parse(const std::string& text, std::string_view option);
};

/// What the command line changes in a scenario.
struct Overrides {
  std::vector<Assignment> assignments;  ///< A later one wins.
  std::vector<std::string> policies;
};

/// A scenario, and what result folders need to know about it.
struct Resolved {
  Scenario scenario;
  /// For each assignment: the value as a CSV cell, with times in seconds and sizes in bytes, and its kind.
  std::vector<std::pair<std::string, Kind>> assigned;
};

/// A scenario as written, from which any number of variants can be resolved.
class ScenarioFile {
 public:
  /// `path` may be "-".
  static ScenarioFile load(const std::string& path);
  /// `name` is for messages. Trace paths are relative to `folder`.
  ScenarioFile(std::string_view text, std::string name, const std::string& folder = ".");

  const std::string& name() const;
  /// The file's own "vary" list.
  std::vector<std::string> vary() const;

  Resolved resolve(const Overrides& overrides) const;
  /// What stands at a path, as a CSV cell; empty if nothing does. A setting is that of the first policy.
  std::string cell_at(Overrides overrides, const std::string& path) const;
  /// The scenario with every default filled in and `vary` as given: running it repeats the result. Without
  /// the trace's path, it is the same on every machine. It keeps the file's own shapes, which Scenario::text
  /// does not, because a varied path names a place in them.
  std::string spell_out(const Overrides& overrides, const std::vector<std::string>& vary,
                        bool with_trace_path) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace ttlsim
