// A name is words that a programmer chose, around identifiers. The two differ in how they recur: at one place
// in the names, a few words are each shared by many keys, while identifiers are many and each is rare. So the
// names are split from the left by the words that recur, and all that lies between becomes a wildcard.

#include "snapshot/names/shapes.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>

#include "snapshot/names/name_parts.hpp"

namespace ttlsim {
namespace {

// A word that fewer keys share may be somebody's name. The first is rarely that.
constexpr std::size_t kLeastKeysOfFirstWord = 5;
constexpr std::size_t kLeastKeysOfWord = 10;

// With more rivals than this, the words at a place are the values of a variable: tenants, cities, languages.
constexpr std::size_t kMostFirstWords = 64;
constexpr std::size_t kMostInnerWords = 24;
constexpr std::size_t kMostWordsBeforeOneWord = 12;
constexpr std::size_t kMostStems = 12;
constexpr std::size_t kMostWordsInIdentifier = 3;
constexpr std::size_t kMostShapesAfterWildcard = 32;
constexpr std::size_t kShortestFreeStem = 3;
constexpr int kDeepest = 12;

using Names = std::vector<std::string_view>;
using Counts = std::unordered_map<std::string_view, std::size_t>;
using Branches = std::map<std::string_view, Names>;

enum class Place : std::uint8_t { First, Start, AfterWildcard };

/// Among too many rivals, a word must stand far out from them. Zeroes the count of each one that does not.
void strike_variables(const Counts& rivals, std::size_t most, std::size_t names, Counts& counts) {
  if (rivals.size() <= most) return;
  std::vector<std::size_t> sizes;
  for (const auto& [word, keys] : rivals) sizes.push_back(keys);
  std::ranges::nth_element(sizes, sizes.begin() + static_cast<std::ptrdiff_t>(most), std::greater{});
  const std::size_t least = std::max(20 * sizes[most], names / 100);
  for (const auto& [word, keys] : rivals) {
    if (keys < least) counts[word] = 0;
  }
}

/// Moves each name that starts with a recurring word and separator to that word's branch.
void branch_by_word(Names& names, Place place, Branches& branches) {
  const bool first = place == Place::First;
  // Without a wildcard before it, a word that ends the name would make the shape one key's whole name.
  const auto word_of = [&](std::string_view name) {
    return place == Place::AfterWildcard && is_word(name) ? name : leading_word(name);
  };
  Counts counts;
  std::map<char, Counts> by_separator;
  std::unordered_map<std::string_view, Counts> by_next_word;
  for (const std::string_view name : names) {
    const std::string_view word = word_of(name);
    if (word.empty()) continue;
    ++counts[word];
    if (is_separator(word.front())) continue;
    ++by_separator[is_separator(word.back()) ? word.back() : ':'][word];
    const std::string_view next = leading_token(name.substr(word.size()));
    if (is_word(next)) ++by_next_word[next][word];
  }
  for (const auto& [separator, rivals] : by_separator) {
    strike_variables(rivals, first ? kMostFirstWords : kMostInnerWords, names.size(), counts);
  }
  for (const auto& [next, rivals] : by_next_word) {
    strike_variables(rivals, kMostWordsBeforeOneWord, names.size(), counts);
  }
  const std::size_t least = first ? kLeastKeysOfFirstWord : kLeastKeysOfWord;
  const auto needed = [&, all = names.size()](char start) {
    if (!is_separator(start)) return least;
    // One base64 identifier in 64 starts with each of these, and one binary one in 256 with any byte.
    return std::max(least, all / (std::string_view{"+/-_"}.find(start) != std::string_view::npos ? 10 : 50));
  };
  std::erase_if(names, [&](std::string_view name) {
    const std::string_view word = word_of(name);
    if (word.empty() || counts[word] < needed(word.front())) return false;
    branches[word].push_back(name.substr(word.size()));
    return true;
  });
}

/// Finds the letters that many of the sorted names start with, up to where an identifier joins them.
void find_stems(std::span<const std::string_view> sorted, std::size_t length, std::size_t least,
                Counts& stems) {
  constexpr std::size_t kFanOfIdentifier = 8;
  const auto next_of = [&](std::string_view name) { return length < name.size() ? name[length] : '\0'; };
  std::vector<std::span<const std::string_view>> parts;
  for (auto rest = sorted; !rest.empty(); rest = rest.subspan(parts.back().size())) {
    const auto same = [&](std::string_view name) { return next_of(name) == next_of(rest.front()); };
    parts.emplace_back(rest.begin(), std::ranges::partition_point(rest, same));
  }
  std::size_t before_digit = 0;
  std::size_t before_number = 0;
  for (const std::string_view name : sorted) {
    before_digit += is_digit(next_of(name)) ? 1 : 0;
    before_number += is_number(name.substr(length)) ? 1 : 0;
  }
  const std::string_view stem = sorted.front().substr(0, length);
  if (length > 0 && before_number >= least && 10 * before_number >= 9 * before_digit) {
    stems[stem] = before_number;
  } else if (length >= kShortestFreeStem && parts.size() >= kFanOfIdentifier) {
    stems[stem] = sorted.size();
    return;
  }
  for (const auto part : parts) {
    if (part.size() >= least && length < kLongestWord && is_letter(next_of(part.front()))) {
      find_stems(part, length + 1, least, stems);
    }
  }
}

Shape stem_shape(const std::string& start, std::string_view stem) {
  return {start + std::string{stem}, {}, {}, stem.size() < kShortestFreeStem};
}

/// As `branch_by_word`, for names such as `user123`, which have no separator after their word.
void branch_by_stem(Names& names, Branches& branches) {
  Names sorted;
  for (const std::string_view name : names) {
    if (!is_word(leading_token(name)) || name == leading_token(name)) sorted.push_back(leading_token(name));
  }
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  Counts stems;
  find_stems(sorted, 0, std::max(kLeastKeysOfWord, names.size() / 200), stems);
  strike_variables(Counts{stems}, kMostStems, names.size(), stems);
  // Backwards, `users` comes before `user`.
  for (const auto& [stem, keys] :
       std::map<std::string_view, std::size_t, std::greater<>>{stems.begin(), stems.end()}) {
    if (keys == 0) continue;
    const Shape shape = stem_shape("", stem);
    Names& branch = branches[stem];
    std::erase_if(names, [&](std::string_view name) {
      if (!shape.fits(name)) return false;
      branch.push_back(name.substr(shape.start.size()));
      return true;
    });
  }
}

/// Moves each name to the branch of the first recurring word that follows its identifier.
void branch_after_wildcard(Names& names, const Shape& shape, Branches& branches) {
  std::map<char, Counts> by_separator;
  Counts counts;
  for (const std::string_view name : names) {
    for_each_inner_word(name, [&](std::string_view word) {
      ++by_separator[word.front()][word];
      ++counts[word];
      return true;
    });
  }
  for (const auto& [separator, rivals] : by_separator) {
    // A dash in names that are put together with colons is most likely part of a slug or a date.
    const bool own =
        separator == ':' || separator == '|' || shape.start.empty() || shape.start.back() == separator;
    strike_variables(rivals, own ? kMostInnerWords : kMostWordsInIdentifier, names.size(), counts);
  }
  std::erase_if(names, [&](std::string_view name) {
    bool placed = false;
    for_each_inner_word(name, [&](std::string_view word) {
      placed = counts[word] >= kLeastKeysOfWord;
      if (placed) branches[word].push_back(name.substr(static_cast<std::size_t>(word.end() - name.begin())));
      return !placed;
    });
    return placed;
  });
}

/// Moves each name past the end of its hash tag, and of a separator after that.
void branch_after_tag(Names& names, Branches& branches) {
  std::erase_if(names, [&](std::string_view name) {
    const std::size_t close = name.find('}');
    if (close == std::string_view::npos) return false;
    const std::string_view piece =
        name.substr(close, close + 1 < name.size() && is_separator(name[close + 1]) ? 2 : 1);
    branches[piece].push_back(name.substr(close + piece.size()));
    return true;
  });
}

/// Splits names of which `shape` has matched the start. Each step returns how many it found no shape for.
class ShapeFinder {
 public:
  std::size_t split_start(Names names, const Shape& shape, int depth) {
    Branches words;
    Branches stems;
    if (depth < kDeepest) {
      branch_by_word(names, depth == 0 ? Place::First : Place::Start, words);
      branch_by_stem(names, stems);
    }
    std::size_t left = 0;
    for (auto& [word, rest] : words) {
      left += split_start(std::move(rest), {shape.start + std::string{word}, {}, {}}, depth + 1);
    }
    for (auto& [stem, rest] : stems) {
      const Shape longer = stem_shape(shape.start, stem);
      left += keep(longer, split_rest(std::move(rest), longer, depth + 1));
    }
    left += split_rest(std::move(names), shape, depth);
    return depth == 0 ? left : keep(shape, left);
  }

  std::vector<FoundShape> found;

 private:
  std::size_t split_rest(Names names, const Shape& shape, int depth) {
    const std::size_t all = names.size();
    const std::size_t found_before = found.size();
    Branches words;
    const std::size_t brace = shape.start.find_last_of("{}");
    if (shape.middle.empty() && brace != std::string::npos && shape.start[brace] == '{')
      branch_after_tag(names, words);
    if (depth < kDeepest) branch_after_wildcard(names, shape, words);
    std::size_t left = names.size();
    for (auto& [word, rest] : words) left += extend(shape, std::string{word}, std::move(rest), depth);
    // So many shapes are combinations of values, as in the paths of a site.
    if (shape.start.empty() || found.size() - found_before <= kMostShapesAfterWildcard) return left;
    found.resize(found_before);
    return all;
  }

  /// Words may follow one another, as in `user:*:cart:items`, before any further wildcard.
  std::size_t split_middle(Names names, const Shape& shape, int depth) {
    Branches words;
    if (depth < kDeepest) branch_by_word(names, Place::AfterWildcard, words);
    std::size_t left = 0;
    for (auto& [word, rest] : words) {
      Shape longer = shape;
      longer.middle.pop_back();
      left += extend(longer, shape.middle.back() + std::string{word}, std::move(rest), depth);
    }
    return left + split_rest(std::move(names), shape, depth);
  }

  /// Adds a piece after the last wildcard. If nothing follows it, it ends the shape.
  std::size_t extend(Shape shape, std::string piece, Names names, int depth) {
    if (std::ranges::all_of(names, &std::string_view::empty)) {
      shape.end = std::move(piece);
      return keep(shape, names.size());
    }
    shape.middle.push_back(std::move(piece));
    return keep(shape, split_middle(std::move(names), shape, depth + 1));
  }

  std::size_t keep(const Shape& shape, std::size_t keys) {
    if (keys < kLeastKeysOfFirstWord) return keys;
    found.push_back({shape, keys});
    return 0;
  }
};

}  // namespace

bool Shape::fits(std::string_view name) const {
  if (name.size() < start.size() + end.size() || !name.starts_with(start) || !name.ends_with(end))
    return false;
  name = name.substr(start.size(), name.size() - start.size() - end.size());
  if (numbered && !is_number(leading_token(name))) return false;
  for (const std::string& piece : middle) {
    const std::size_t at = name.find(piece);
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + piece.size());
  }
  return true;
}

std::string Shape::text() const {
  std::string result = glob_literal(start) + "*";
  for (const std::string& piece : middle) result += glob_literal(piece) + "*";
  return result + glob_literal(end);
}

std::pair<std::size_t, std::size_t> Shape::detail() const {
  std::size_t later = end.size();
  for (const std::string& piece : middle) later += piece.size();
  return {start.size(), later};
}

std::vector<FoundShape> find_shapes(std::span<const std::string_view> names) {
  std::vector<std::string> masked;
  masked.reserve(names.size());
  for (const std::string_view name : names) masked.push_back(without_addresses(name));
  ShapeFinder finder;
  finder.split_start({masked.begin(), masked.end()}, {}, 0);
  std::ranges::stable_sort(finder.found, std::greater{}, &FoundShape::keys);
  return std::move(finder.found);
}

}  // namespace ttlsim
