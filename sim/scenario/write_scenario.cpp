// The inverse of read_workload.cpp and read_policies.cpp.

#include <algorithm>

#include "core/text.hpp"
#include "policies/common_settings.hpp"
#include "scenario/members.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {
namespace {

Json one_member(const char* name, Json value) { return Json::object({{name, std::move(value)}}); }

/// A list of one is written as its entry.
Json unlisted(Json list) { return list.size() == 1 ? list.front() : list; }

Json distribution_json(const Distribution& law, Kind kind);

Json parts_json(const Distribution& whole, Kind kind) {
  const char* part = kind == Kind::Duration ? "ttl" : "size";
  Json entries = Json::array();
  for (std::size_t i = 0; i < whole.parts.size(); ++i) {
    Json& entry = entries.emplace_back();
    if (whole.form == Distribution::Form::Steps) {
      entry["at"] = spelled(whole.marks[i], Kind::Duration);
    } else {
      const double percent = 100 * whole.share_of_part(i);
      entry["weight"] = spelled(std::round(percent * 1e9) / 1e9, Kind::Number);
    }
    entry[part] = distribution_json(whole.parts[i], kind);
  }
  return entries;
}

Json distribution_json(const Distribution& law, Kind kind) {
  using enum Distribution::Form;
  switch (law.form) {
    case Never:
      break;
    case Fixed:
      return spelled(law.a, kind);
    case Uniform:
      return one_member("uniform", Json::array({spelled(law.a, kind), spelled(law.b, kind)}));
    case Exponential:
      return one_member("exponential", spelled(law.a, kind));
    case Lognormal:
      return one_member("lognormal",
                        Members{"lognormal"}.number("median", law.a).number("sigma", law.b).json());
    case At:
      return one_member("at", spelled(law.a, kind));
    case Align:
      return one_member("align", spelled(law.a, kind));
    case Mix:
      return one_member("mix", parts_json(law, kind));
    case Steps:
      return one_member("steps", parts_json(law, kind));
  }
  return nullptr;
}

Json rate_term_json(const RateTerm& term) {
  using enum RateTerm::Form;
  switch (term.form) {
    case Cycle:
      return one_member("cycle", Members{"cycle"}
                                     .number("mean", term.amount)
                                     .number("swing", term.swing)
                                     .time("period", term.period)
                                     .time("peak_at", term.first)
                                     .json());
    case Bursts:
      return one_member("bursts", Members{"bursts"}
                                      .number("rate", term.amount)
                                      .time("length", term.length)
                                      .time("every", term.period)
                                      .time("first", term.first)
                                      .json());
    case Batches:
      return one_member("batches", Members{"batches"}
                                       .number("count", term.amount)
                                       .time("every", term.period)
                                       .time("first", term.first)
                                       .json());
    case Steps:
      break;
  }
  if (term.steps.size() == 1 && term.steps.front().from == 0)
    return spelled(term.steps.front().rate, Kind::Number);
  Json steps = Json::array();
  for (const auto& [from, rate] : term.steps)
    steps.push_back(Members{"rate_step"}.time("at", from).number("rate", rate).json());
  return one_member("steps", steps);
}

Json rate_json(const Rate& rate) {
  Json terms = Json::array();
  for (const RateTerm& term : rate) terms.push_back(rate_term_json(term));
  return rate.empty() ? Json(0) : unlisted(terms);
}

Json later_reads_json(const std::vector<LaterRead>& reads) {
  Json list = Json::array();
  for (const LaterRead& read : reads) {
    list.push_back(Members{"later_read"}
                       .part("delay", distribution_json(read.delay, Kind::Duration))
                       .number("share", read.share)
                       .json());
  }
  return unlisted(list);
}

Json jitter_json(const Ttl& ttl) {
  const Json width = ttl.jitter_share > 0 ? spelled(ttl.jitter_share, Kind::Share)
                                          : spelled(ttl.jitter_seconds, Kind::Duration);
  return ttl.jitter_lengthens && width.is_string() ? Json("+" + width.get<std::string>()) : width;
}

Json group_json(const Group& group) {
  Members members{"group"};
  if (!group.family.empty()) members.value("family", group.family);
  members.number("db", group.db);
  if (group.keys > 0) members.number("keys", group.keys);
  if (group.hash_tags > 0) members.number("hash_tags", group.hash_tags);
  members.number("zipf", group.zipf);
  members.part("writes", rate_json(group.writes));
  members.part("reads", rate_json(group.reads));
  members.part("deletes", rate_json(group.deletes));
  if (!group.later_reads.empty()) members.part("read_after", later_reads_json(group.later_reads));
  members.number("replica_reads", group.replica_share);
  if (group.set_on_miss) members.value("on_miss", "set");
  if (group.refresh_on_hit) members.value("on_hit", "refresh");
  members.time("refill_delay", group.refill_delay);
  members.part("ttl", distribution_json(group.ttl.base, Kind::Duration));
  members.part("ttl_jitter", jitter_json(group.ttl));
  members.number("key_size", group.key_size);
  members.value("type", std::string{name_of(group.type)});
  if (is_collection(group.type) && !group.field_ttl)
    members.part("elements", distribution_json(group.elements, Kind::Number));
  if (group.type == ValueType::Hash) members.number("field_size", group.field_size);
  if (group.field_ttl) members.part("field_ttl", distribution_json(*group.field_ttl, Kind::Duration));
  members.part("value_size", distribution_json(group.value_size, Kind::Size));
  members.part("preload", group.preload_steady ? Json("steady") : Json(group.preload));
  members.time("start", group.start);
  if (group.stop != kNever) members.time("stop", group.stop);
  return members.json();
}

Json trace_json(const Trace& trace, const std::vector<std::string>& group_names) {
  Members members{"trace"};
  members.value("path", trace.path).value("format", trace.format);
  if (trace.set_on_miss) members.value("on_miss", "set");
  members.time("refill_delay", trace.refill_delay);
  if (trace.ttl) members.part("ttl", distribution_json(trace.ttl->base, Kind::Duration));
  if (trace.rate) members.number("rate", *trace.rate);
  Json groups;
  for (const auto& [prefix, group] : trace.prefixes) groups[group_names[group]].push_back(prefix);
  for (Json& prefixes : groups) prefixes = unlisted(prefixes);
  if (!groups.empty()) members.part("groups", groups);
  return members.json();
}

Json doubts_json(const Doubts& doubts) {
  Json list = Json::array();
  for (const Doubt& doubt : doubts) {
    Json& entry = list.emplace_back(one_member("reason", doubt.reason));
    for (const Topic topic : doubt.topics)
      entry["affects"].push_back(kTopicNames[static_cast<std::size_t>(topic)]);
    if (!doubt.group.empty()) entry["group"] = doubt.group;
  }
  return list;
}

/// Whether the setting can be said once for all policies: those that have it agree on it, and none by
/// default. A release's own layout, once shared, would apply to any other release that `--policy` names.
bool is_shared(const Parameter& field, const Value& value, const std::vector<PolicyConfig>& policies) {
  return std::ranges::all_of(policies, [&](const PolicyConfig& policy) {
    const Value* own = policy.settings.find(field);
    // A shared limit is refused for a policy that cannot evict.
    if (own == nullptr) return field.name != setting::kMaxmemory.name;
    return *own == value && value != default_value(*find_named(policy.type->settings, field.name));
  });
}

void write_policies(const std::vector<PolicyConfig>& policies, Members& document) {
  Members shared{"settings"};
  Json list = Json::array();
  for (const PolicyConfig& policy : policies) {
    Members own{"policy"};
    own.value("policy", policy.type->name);
    if (policy.label != policy.type->name) own.value("label", policy.label);
    for (const Parameter& field : policy.type->settings) {
      const Value* value = policy.settings.find(field);
      if (value == nullptr || *value == default_value(field)) continue;
      (is_shared(field, *value, policies) ? shared : own).value(field.name, *value);
    }
    list.push_back(own.json().size() == 1 ? Json(policy.type->name) : own.json());
  }
  if (!shared.json().empty()) document.part("settings", shared.json());
  document.part("policies", list);
}

}  // namespace

std::string Scenario::text() const {
  Members document{"scenario"};
  if (!description.empty()) document.value("description", description);
  if (epoch) document.number("epoch", static_cast<double>(*epoch) / 1000);
  if (duration) document.time("duration", *duration);
  document.time("warmup", warmup);
  if (sample_every) document.time("sample_every", *sample_every);
  document.number("seed", seed).number("replicates", replicates);
  document.part("scale", scale == kAutoScale ? Json("auto") : Json(scale));
  if (fragmentation) document.number("fragmentation", *fragmentation);
  Json workload;
  for (const Group& group : groups) workload[group.name] = group_json(group);
  if (!groups.empty()) document.part("workload", workload);
  if (!script.empty()) document.part("script", script);
  if (trace) document.part("trace", trace_json(*trace, group_names));
  write_policies(policies, document);
  if (!doubts.empty()) document.part("doubts", doubts_json(doubts));

  // The version is said although it is the default, so that a later format can tell.
  Json whole{{"version", 1}};
  whole.update(document.json());
  return laid_out(whole);
}

}  // namespace ttlsim
