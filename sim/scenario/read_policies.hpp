#pragma once

#include "scenario/json.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// Settings with underscores for dashes. Anything that is not an object is returned as it is.
Json with_our_names(const Json& settings, const std::string& path);

/// Chooses the policies of a validated document and gives each its settings. From the strongest:
/// `overrides`, the policy object, the document's `settings`, the model's defaults. `wanted` is what
/// --policy named. Returns the policies with every setting spelled out.
Json read_policies(const Json& document, const Json& overrides, const std::vector<std::string>& wanted,
                   Scenario& scenario);

}  // namespace ttlsim
