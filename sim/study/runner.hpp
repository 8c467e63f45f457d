#pragma once

#include "study/study.hpp"

namespace ttlsim {

struct StudyOptions {
  std::size_t jobs = 1;
  std::optional<std::string> out;
  bool overwrite = false;
  std::optional<Shard> shard;
  std::optional<std::string> events;
};

struct StudyOutcome {
  std::vector<std::string> summary_rows;  ///< In run order.
  std::vector<std::string> notes;
};

/// Makes the runs that the result folder lacks.
StudyOutcome run_study(const Study& study, const StudyOptions& options);

}  // namespace ttlsim
