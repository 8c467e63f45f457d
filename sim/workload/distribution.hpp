#pragma once

#include <optional>
#include <vector>

#include "core/random.hpp"
#include "core/request.hpp"

namespace ttlsim {

/// A random TTL, delay or size, in seconds or bytes.
struct Distribution {
  enum class Form : std::uint8_t {
    Never,        ///< No TTL.
    Fixed,        ///< `a`.
    Uniform,      ///< From `a` to `b`.
    Exponential,  ///< With mean `a`.
    Lognormal,    ///< With median `a`; `b` is the deviation of its logarithm.
    At,           ///< The deadline `a`.
    Align,        ///< The next time that is `b` past a multiple of `a`.
    Mix,          ///< One of `parts`; `marks` are the cumulative shares.
    Steps,        ///< `parts[i]` from the time `marks[i]` on.
  };

  Form form = Form::Never;
  double a = 0;
  double b = 0;
  std::vector<Distribution> parts = {};
  std::vector<double> marks = {};

  /// Chooses among parts until it reaches a form that has none.
  const Distribution& pick(Time now, Random& random) const {
    const Distribution* leaf = this;
    while (!leaf->parts.empty()) leaf = &leaf->pick_part(now, random);
    return *leaf;
  }
  double draw(Time now, Random& random) const {
    const Distribution& leaf = pick(now, random);
    return leaf.form == Form::Fixed ? leaf.a : leaf.draw_spread(now, random);
  }
  /// Of a mix: the share of the draws that this part gets.
  double share_of_part(std::size_t part) const { return marks[part] - (part == 0 ? 0 : marks[part - 1]); }
  /// Whether this form occurs anywhere in it.
  bool contains(Form wanted) const;
  /// Whether it gives keys that are written at different times one deadline.
  bool shares_deadlines() const { return contains(Form::At) || contains(Form::Align); }
  /// The least of its parts' typical values: a mean, a date or a period. Infinite for no TTL.
  double shortest_typical() const;

 private:
  const Distribution& pick_part(Time now, Random& random) const;
  double draw_spread(Time now, Random& random) const;
};

/// A TTL with its jitter: a share of it and a time, either way or only added.
struct Ttl {
  Distribution base;
  double jitter_share = 0;
  double jitter_seconds = 0;
  bool jitter_lengthens = false;

  /// The TTL, if it is always the same.
  std::optional<Millis> fixed() const;
  /// Gives the request a deadline drawn at its time.
  void apply(Request& request, Random& random) const;

  /// One value that stands for a share of all draws.
  struct Atom {
    double share;
    double seconds;  ///< Infinite for no TTL.
  };
  /// The distribution at time 0, as a few hundred values.
  std::vector<Atom> atoms() const;

 private:
  double jittered(double seconds, double unit) const {
    return seconds + (jitter_lengthens ? unit : 2 * unit - 1) * (jitter_share * seconds + jitter_seconds);
  }
  void add_atoms(const Distribution& part, double share, std::vector<Atom>& atoms) const;
};

/// A TTL in seconds as the whole milliseconds that a server is given: at least 1.
inline Millis ttl_millis(double seconds) {
  return static_cast<Millis>(std::clamp(seconds * 1000 + 0.5, 1.0, static_cast<double>(kLastDeadline)));
}

}  // namespace ttlsim
