#include "workload/distribution.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <limits>
#include <numbers>

namespace ttlsim {

using Form = Distribution::Form;

const Distribution& Distribution::pick_part(Time now, Random& random) const {
  // Counting is quicker than searching here, because it has no branch to mispredict.
  const double position = form == Form::Mix ? random.unit() : to_seconds(now);
  const auto passed =
      static_cast<std::size_t>(std::ranges::count_if(marks, [&](double mark) { return mark <= position; }));
  return parts[form == Form::Mix ? std::min(passed, parts.size() - 1) : passed - 1];
}

double Distribution::draw_spread(Time now, Random& random) const {
  switch (form) {
    case Form::Uniform:
      return a + (b - a) * random.unit();
    case Form::Exponential:
      return a * boost::random::exponential_distribution<>{}(random);
    case Form::Lognormal:
      return a * std::exp(b * boost::random::normal_distribution<>{}(random));
    case Form::At:
      return a - to_seconds(from_millis(to_millis(now)));
    case Form::Align: {
      const Millis period = ttl_millis(a);
      const Millis since_boundary = ((to_millis(now) - std::llround(b * 1000)) % period + period) % period;
      return static_cast<double>(period - since_boundary) / 1000;
    }
    default:
      return std::numeric_limits<double>::infinity();
  }
}

bool Distribution::contains(Form wanted) const {
  return form == wanted ||
         std::ranges::any_of(parts, [&](const Distribution& part) { return part.contains(wanted); });
}

double Distribution::shortest_typical() const {
  if (form == Form::Uniform) return (a + b) / 2;
  double shortest = form == Form::Never || !parts.empty() ? std::numeric_limits<double>::infinity() : a;
  for (const Distribution& part : parts) shortest = std::min(shortest, part.shortest_typical());
  return shortest;
}

std::optional<Millis> Ttl::fixed() const {
  if (base.form != Form::Fixed || jitter_share > 0 || jitter_seconds > 0) return std::nullopt;
  return ttl_millis(base.a);
}

void Ttl::apply(Request& request, Random& random) const {
  const Distribution& leaf = base.pick(request.time, random);
  if (leaf.form == Form::Never) {
    request.deadline = kNoDeadline;
    return;
  }
  double seconds = leaf.draw(request.time, random);
  if (jitter_share > 0 || jitter_seconds > 0) seconds = jittered(seconds, random.unit());
  if (leaf.form == Form::At || leaf.form == Form::Align) request.flags |= Request::kFixedDeadline;
  // Only a date can lie in the past.
  const bool past = leaf.form == Form::At && seconds <= 0;
  request.deadline = past ? to_millis(request.time) - 1 : deadline_after(request.time, ttl_millis(seconds));
}

std::vector<Ttl::Atom> Ttl::atoms() const {
  std::vector<Atom> atoms;
  add_atoms(base, 1, atoms);
  return atoms;
}

void Ttl::add_atoms(const Distribution& part, double share, std::vector<Atom>& atoms) const {
  if (part.form == Form::Steps) {
    add_atoms(part.parts.front(), share, atoms);
  } else if (part.form == Form::Mix) {
    for (std::size_t i = 0; i < part.parts.size(); ++i) {
      add_atoms(part.parts[i], share * part.share_of_part(i), atoms);
    }
  } else if (part.form == Form::Never) {
    atoms.push_back({share, std::numeric_limits<double>::infinity()});
  } else {
    const bool spread = part.form == Form::Uniform || part.form == Form::Exponential;
    const int count = spread || jitter_share > 0 || jitter_seconds > 0 ? 512 : 1;
    for (int i = 0; i < count; ++i) {
      const double quantile = (i + 0.5) / count;
      double seconds = part.a;
      if (part.form == Form::Uniform) seconds += (part.b - part.a) * quantile;
      if (part.form == Form::Exponential) seconds *= -std::log1p(-quantile);
      // Steps of the golden ratio spread the jitter evenly, and independently of the quantile.
      atoms.push_back(
          {share / count, std::max(jittered(seconds, std::fmod(0.5 + i * std::numbers::phi, 1)), 1e-3)});
    }
  }
}

}  // namespace ttlsim
