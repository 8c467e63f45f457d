#include "scenario/read_policies.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "policies/common_settings.hpp"
#include "policies/registry.hpp"

namespace ttlsim {
namespace {

/// A policy as the file or the command line names it.
struct ListedPolicy {
  std::string name;  ///< Its label.
  std::string typed_model;
  const PolicyType* type;
  Json own_settings;
  std::string path;
};

bool has_setting(const PolicyType& model, const std::string& name) {
  return find_named(model.settings, name) != nullptr;
}

std::string models_with(const std::string& setting) {
  std::vector<std::string> names;
  for (const PolicyType& model : policy_types()) {
    if (has_setting(model, setting)) names.push_back(model.name);
  }
  return names.empty() ? "a script" : join(names);
}

/// The name or path in an entry of "policies", or null if the entry is malformed.
template <typename Entry>
Entry* name_in(Entry& entry) {
  Entry* name = entry.is_object() && entry.contains("policy") ? &entry["policy"] : &entry;
  return name->is_string() ? name : nullptr;
}

const PolicyType* type_of(const Json& entry) {
  const Json* name = name_in(entry);
  if (name == nullptr) return nullptr;
  if (!entry.contains("source") || !names_script(name->get<std::string>()))
    return find_policy_type(name->get<std::string>());
  const Json& lines = entry["source"];
  if (!lines.is_array() || !std::ranges::all_of(lines, &Json::is_string)) return nullptr;
  return &register_script(name->get<std::string>(), join(lines.get<std::vector<std::string>>(), "\n"));
}

ListedPolicy list_policy(const Json& entry, const std::string& path, const std::vector<std::string>& known) {
  Json own = entry.is_object() ? entry : Json{{"policy", entry}};
  const std::string typed = own["policy"];
  const PolicyType* model = type_of(own);
  if (model == nullptr) refuse("{}: {} is not a policy; {}", path, quote(typed), suggest(typed, known));
  const std::string name_as_typed = names_script(typed) ? model->name : lower(trim(typed));
  const std::string label = own.value("label", name_as_typed);
  if (trim(label).empty() || label.size() > 200)
    refuse("{}.label: {} must be text of 1 to 200 bytes", path, quote(label));
  own.erase("policy");
  own.erase("label");
  if (names_script(typed)) own.erase("source");
  for (const auto& [name, value] : own.items()) {
    if (!has_setting(*model, name)) {
      refuse("{}.{}: {} has no such setting; it belongs to {}", path, name, model->name, models_with(name));
    }
  }
  return {label, name_as_typed, model, own, path};
}

std::vector<ListedPolicy> choose(const Json& policies, const std::vector<std::string>& wanted) {
  std::vector<std::string> known = names_of(policy_types());
  std::vector<ListedPolicy> listed;
  for (const auto& [index, entry] : policies.items()) {
    const ListedPolicy policy = list_policy(entry, "policies." + index, known);
    if (find_named(listed, policy.name) != nullptr) {
      refuse(R"({}: {} is listed twice; give each its own "label")", policy.path, quote(policy.name));
    }
    listed.push_back(policy);
  }
  if (wanted.empty()) return listed;

  for (const ListedPolicy& policy : listed) {
    if (std::ranges::count(known, policy.name) == 0) known.push_back(policy.name);
  }
  std::vector<ListedPolicy> chosen;
  for (const std::string& names : wanted) {
    // A label may hold commas itself.
    for (const std::string& name :
         find_named(listed, names) != nullptr ? std::vector{names} : split(names, ',')) {
      const ListedPolicy* labelled = find_named(listed, name);
      const ListedPolicy policy = labelled != nullptr ? *labelled : list_policy(name, "--policy", known);
      if (find_named(chosen, policy.name) != nullptr)
        refuse("--policy: {} is named twice; name it once", quote(name));
      chosen.push_back(policy);
    }
  }
  return chosen;
}

PolicyConfig settle(const ListedPolicy& policy, const Json& shared, const Json& overrides,
                    Json& spelled_out) {
  PolicyConfig choice{policy.name, policy.type, {}};
  for (const Parameter& field : policy.type->settings) {
    const bool own = !overrides.contains(field.name) && policy.own_settings.contains(field.name);
    const Json& source = overrides.contains(field.name) ? overrides : own ? policy.own_settings : shared;
    const Json value = source.contains(field.name) ? source[field.name] : parse_json_or_text(field.fallback);
    const std::string path =
        fmt::format("{}.{} (for {})", own ? policy.path : "settings", field.name, policy.type->name);
    choice.settings.set(field, checked_value(value, field, path));
    spelled_out[field.name] = value;
  }
  const std::int64_t limit = choice.settings.value_or(setting::kMaxmemory, 0);
  if (limit > 0 && choice.settings.value_or(setting::kBaseMemory, 0) >= limit) {
    refuse("settings.base_memory: {} leaves no room for keys; it must be below maxmemory ({})",
           show_json(spelled_out["base_memory"]), show_json(spelled_out["maxmemory"]));
  }
  if (std::cmp_greater_equal(choice.settings.value_or(setting::kScanDb, 0), databases_of(choice.settings)))
    refuse("settings.scan_db: {}: {}", choice.settings[setting::kScanDb], database_advice(choice));
  return choice;
}

/// Settings that describe the deployment rather than tune an algorithm must not be dropped in silence.
void explain_lack(const std::string& name, const Json& value, const ListedPolicy& policy, Notes& notes) {
  if (name == setting::kMaxmemory.name) {
    const Parameter field = setting::kMaxmemory;
    if (std::get<double>(checked_value(value, field, name)) == 0) return;
    refuse("settings.maxmemory: {}: eviction is not modelled for {}; leave out that policy, or the limit",
           show_json(value), policy.type->name);
  }
  const bool switched_on =
      (name == setting::kScanRate.name || name == setting::kClusterSlots.name) && value != 0;
  if (switched_on || name == setting::kDatabases.name || name == setting::kMaxmemoryPolicy.name) {
    notes.emplace_back(fmt::format("{} has no {}, and runs without it", quote(policy.name), name));
  }
}

/// The textbook's settings also change a real server's algorithm, which a shared value may do unawares.
void note_changed_algorithm(const PolicyConfig& policy, Notes& notes) {
  if (policy.type->origin != Origin::Server) return;
  for (const std::string_view name :
       {setting::kSampleSize.name, setting::kRepeatThreshold.name, setting::kTimeBudget.name}) {
    const Parameter& field = *find_named(policy.type->settings, name);
    if (*policy.settings.find(field) != checked_value(parse_json_or_text(field.fallback), field, ""))
      notes.emplace_back(
          fmt::format("{} runs with a changed {}, which no real server allows", quote(policy.label), name));
  }
}

void check_reach(const Json& settings, bool from_command_line, const std::vector<ListedPolicy>& chosen,
                 Notes& notes) {
  for (const auto& [name, value] : settings.items()) {
    Notes lacking;
    std::size_t reached = 0;
    for (const ListedPolicy& policy : chosen) {
      if (has_setting(*policy.type, name)) {
        ++reached;
      } else {
        explain_lack(name, value, policy, lacking);
      }
    }
    if (reached > 0) {
      notes.insert(notes.end(), lacking.begin(), lacking.end());
    } else if (from_command_line) {
      refuse("settings.{}: none of the chosen policies has this setting; it belongs to {}", name,
             models_with(name));
    } else {
      notes.emplace_back(fmt::format("settings.{} is unused: none of the chosen policies has it", name));
    }
  }
}

}  // namespace

Json with_our_names(const Json& settings, const std::string& path) {
  if (!settings.is_object()) return settings;
  Json renamed = Json::object();
  for (const auto& [typed, value] : settings.items()) {
    const std::string name = with_underscores(typed);
    if (renamed.contains(name))
      refuse("{}: this setting is given twice (a duplicate); keep one", Node::child_path(path, name));
    renamed[name] = value;
  }
  return renamed;
}

void anchor_script_paths(Json& document, const std::filesystem::path& folder) {
  if (!document.contains("policies") || !document["policies"].is_array()) return;
  for (Json& entry : document["policies"]) {
    Json* name = name_in(entry);
    if (name != nullptr && !entry.contains("source") && names_script(name->get<std::string>()))
      *name = (folder / trim(name->get_ref<const std::string&>())).lexically_normal().string();
  }
}

Parameters settings_of_scripts(const Json& document, const std::vector<std::string>& wanted) {
  Parameters settings;
  std::vector<std::string> labels;
  const auto add = [&](const Json& entry) {
    const PolicyType* type = type_of(entry);
    if (type == nullptr || type->source.empty()) return;
    labels.push_back(type->name);
    for (const Parameter& setting : type->settings) {
      if (find_named(settings, setting.name) == nullptr) settings.emplace_back(setting).fallback.clear();
    }
  };
  for (const Json& entry : document.value("policies", Json::array())) {
    add(entry);
    if (entry.contains("label") && entry["label"].is_string()) labels.push_back(entry["label"]);
  }
  for (const std::string& names : wanted) {
    for (const std::string& name : split(names, ',')) {
      if (std::ranges::count(labels, name) + std::ranges::count(labels, names) == 0) add(name);
    }
  }
  return settings;
}

Json read_policies(const Json& document, const Json& overrides, const std::vector<std::string>& wanted,
                   Scenario& scenario) {
  const std::vector<ListedPolicy> chosen = choose(document["policies"], wanted);
  Json shared = document.value("settings", Json::object());
  for (const auto& [name, value] : overrides.items()) shared.erase(name);
  check_reach(overrides, true, chosen, scenario.notes);
  check_reach(shared, false, chosen, scenario.notes);

  Json spelled_out = Json::array();
  for (const ListedPolicy& policy : chosen) {
    if (policy.typed_model != policy.type->name) {
      scenario.notes.emplace_back(fmt::format("{} is modelled by {}", policy.typed_model, policy.type->name));
    }
    if (!policy.type->caveat.empty()) scenario.notes.emplace_back(policy.type->caveat);
    spelled_out.push_back({{"policy", policy.type->name}, {"label", policy.name}});
    scenario.policies.push_back(settle(policy, shared, overrides, spelled_out.back()));
    if (!policy.type->source.empty()) spelled_out.back()["source"] = split(policy.type->source, '\n');
    note_changed_algorithm(scenario.policies.back(), scenario.notes);
  }
  return spelled_out;
}

}  // namespace ttlsim
