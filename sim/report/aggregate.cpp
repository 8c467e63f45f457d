#include "report/aggregate.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace ttlsim {

Aggregate::Aggregate(std::span<const Figures> replicates) {
  const auto count = static_cast<double>(replicates.size());
  const double t = count > 1 ? boost::math::quantile(boost::math::students_t{count - 1}, 0.975) : 0;
  for (std::size_t index = 0; const Column& column : summary_columns()) {
    std::vector<double> values;
    double at_least = 0;
    for (const Figures& replicate : replicates) {
      if (column.name.starts_with("residency_p"))
        at_least += replicate.all()[index].value_or(replicate.value("residency_max_s")) / count;
      if (const Figure& value = replicate.all()[index]) values.push_back(*value);
    }
    ++index;
    if (values.size() < replicates.size()) {
      if (at_least > 0) lower_bound[column.name] = at_least;
      continue;
    }
    // Measuring from the first value gives equal replicates a margin of exactly 0.
    double sum = 0;
    for (const double value : values) sum += value - values.front();
    const double average = values.front() + sum / count;
    double squares = 0;
    for (const double value : values) squares += (value - average) * (value - average);
    mean[column.name] = average;
    if (count > 1) margin[column.name] = t * std::sqrt(squares / (count - 1) / count);
  }
}

}  // namespace ttlsim
