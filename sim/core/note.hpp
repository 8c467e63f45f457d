#pragma once

#include <string>
#include <utility>
#include <vector>

namespace ttlsim {

/// Something that the user should know, beside the results.
struct Note {
  Note(std::string words) : text{std::move(words)} {}  // NOLINT(*-explicit-*)
  Note(const char* words) : text{words} {}             // NOLINT(*-explicit-*)
  /// For what may make the results mislead.
  static Note warning(std::string words) {
    Note note{std::move(words)};
    note.warns = true;
    return note;
  }

  auto operator<=>(const Note&) const = default;

  std::string text;
  bool warns = false;
};

using Notes = std::vector<Note>;

}  // namespace ttlsim
