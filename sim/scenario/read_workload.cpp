#include "scenario/read_workload.hpp"

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "policies/common_settings.hpp"
#include "scenario/members.hpp"

namespace ttlsim {
namespace {

using Law = Distribution::Form;

Time step_time(const Node& step, Time previous) {
  if (step["at"].time() <= previous) step["at"].reject("each step must come after the one before");
  return step["at"].time();
}

/// `part` names the field of a mix's or a step's entry that holds its own distribution.
Distribution read_distribution(const Node& node, const std::string& part, Millis epoch) {
  if (node.json().is_null()) return {};
  if (!node.json().is_object()) return {Law::Fixed, node.number()};
  if (node.has("exponential")) return {Law::Exponential, node["exponential"].number()};
  if (node.has("lognormal"))
    return {Law::Lognormal, node["lognormal"]["median"].number(), node["lognormal"]["sigma"].number()};
  if (node.has("at")) return {Law::At, node["at"].number()};
  if (node.has("align")) {
    const Millis period = ttl_millis(node["align"].number());
    return {Law::Align, node["align"].number(), static_cast<double>(period - epoch % period) / 1000};
  }
  if (node.has("uniform")) {
    const std::vector<Node> ends = node["uniform"].entries();
    if (ends[0].number() > ends[1].number()) node["uniform"].reject("the least must come first");
    return {Law::Uniform, ends[0].number(), ends[1].number()};
  }
  const bool mix = node.has("mix");
  Distribution whole{mix ? Law::Mix : Law::Steps};
  double total = 0;
  Time at = -1;
  for (const Node& entry : node[mix ? "mix" : "steps"].entries()) {
    whole.parts.push_back(read_distribution(entry[part], part, epoch));
    whole.marks.push_back(mix ? total += entry["weight"].number() : to_seconds(at = step_time(entry, at)));
  }
  if (!mix && whole.marks.front() > 0) node["steps"].reject("the first step must be at 0");
  if (!mix) return whole;
  if (total == 0) node["mix"].reject("at least one weight must be above 0");
  for (double& mark : whole.marks) mark /= total;
  return whole;
}

RateTerm read_rate_term(const Node& node) {
  using Pattern = RateTerm::Form;
  if (!node.json().is_object()) return {.steps = {{0, node.number()}}};
  if (node.has("steps")) {
    RateTerm term;
    Time at = -1;
    for (const Node& step : node["steps"].entries())
      term.steps.push_back({at = step_time(step, at), step["rate"].number()});
    return term;
  }
  if (node.has("cycle")) {
    const Node cycle = node["cycle"];
    return {Pattern::Cycle,         {},
            cycle["mean"].number(), cycle["swing"].number(),
            cycle["period"].time(), cycle["peak_at"].time()};
  }
  if (node.has("batches")) {
    const Node batches = node["batches"];
    return {Pattern::Batches,       {}, batches["count"].number(), 0, batches["every"].time(),
            batches["first"].time()};
  }
  const Node bursts = node["bursts"];
  if (bursts["length"].time() > bursts["every"].time())
    bursts["length"].reject("a burst cannot be longer than \"every\"");
  return {
      Pattern::Bursts,        {}, bursts["rate"].number(), 0, bursts["every"].time(), bursts["first"].time(),
      bursts["length"].time()};
}

Rate read_rate(const Node& node) {
  Rate rate;
  if (node.json() == 0) return rate;
  for (const Node& term : node.entries()) rate.push_back(read_rate_term(term));
  return rate;
}

void check_population(const Node& node, const Group& group) {
  if (group.keys > 0) {
    if (group.preload > group.keys)
      node["preload"].reject(fmt::format("it cannot be more than keys ({})", group.keys));
    if (node.has("read_after"))
      node["read_after"].reject(
          R"(this is for a group in which each write makes a new key; with "keys", use "reads")");
    return;
  }
  for (const char* name : {"reads", "deletes", "zipf"}) {
    if (node[name].json() != 0) {
      node[name].reject(
          R"(this needs "keys", the number of keys to pick from; to read newly written keys, use "read_after")");
    }
  }
}

void check_steady_preload(const Node& node, const Group& group) {
  const Distribution& ttl = group.ttl.base;
  if (ttl.contains(Law::At) || ttl.contains(Law::Align)) {
    node["preload"].reject(
        R"(deadlines given by "at" or "align" have no steady state; preload a number of keys)");
  }
  if (group.keys == 0 && ttl.contains(Law::Never)) {
    node["preload"].reject(
        "new keys without a TTL pile up for ever, and have no steady state; preload a number of keys");
  }
  if (settled_rate(group.writes) + (group.set_on_miss ? settled_rate(group.reads) : 0) == 0) {
    node["preload"].reject(
        "the group writes nothing at time 0, so it has no steady state; preload a number of keys");
  }
}

void check_field_ttl(const Node& node, const Group& group, const Scenario& scenario) {
  if (group.type != ValueType::Hash) node["field_ttl"].reject(R"(this needs "type": "hash")");
  if (node.has("elements"))
    node["elements"].reject(R"(with "field_ttl" each write adds one field; leave this out)");
  if (group.set_on_miss)
    node["on_miss"].reject(R"(with "field_ttl" only "writes" add fields; leave this out)");
  if (group.preload_steady)
    node["preload"].reject(R"(fields have no steady start; use a "warmup" longer than "field_ttl")");
  const std::string advice = field_ttl_advice(scenario.policies);
  if (!advice.empty()) node["field_ttl"].reject(advice);
}

void check_group(const Node& node, const Group& group, const Scenario& scenario) {
  const bool writes = group.stores_keys() || group.refresh_on_hit || group.preload > 0;
  if (writes && !node.has("ttl") && !group.field_ttl) {
    refuse(R"({}.ttl: missing; a group that writes needs a time like "30s", or null for no TTL)",
           node.path());
  }
  if (group.stop <= group.start) node["stop"].reject("it must be after start");
  if (group.refill_delay > 0 && !group.set_on_miss)
    node["refill_delay"].reject(R"(this needs "on_miss": "set")");
  check_population(node, group);
  if (group.field_ttl) check_field_ttl(node, group, scenario);
  if (group.preload_steady) check_steady_preload(node, group);
  for (const PolicyConfig& policy : scenario.policies) {
    if (group.db >= databases_of(policy.settings)) node["db"].reject(database_advice(policy));
    const std::int64_t slots = policy.settings.value_or(setting::kClusterSlots, 0);
    if (slots > 0 && group.hash_tags > slots)
      node["hash_tags"].reject(
          fmt::format("each tag needs a slot of its own, and cluster_slots is {}", slots));
  }
}

void read_group_value(const Node& node, Group& group) {
  group.type = value_type_named(node["type"].text()).value_or(ValueType::String);
  group.value_size = read_distribution(node["value_size"], "size", 0);
  if (node.has("field_size")) {
    if (group.type != ValueType::Hash) node["field_size"].reject(R"(this needs "type": "hash")");
    group.field_size = static_cast<std::uint16_t>(node["field_size"].number());
  }
  if (!node.has("elements")) return;
  if (!is_collection(group.type)) node["elements"].reject(R"(this needs a "type": hash, list, set or zset)");
  group.elements = read_distribution(node["elements"], "size", 0);
  if (group.elements.a > most_elements(group.value_size.a + group.field_size)) {
    node["elements"].reject(fmt::format("a collection may take at most {}", show_bytes(kLargestCollection)));
  }
}

Group read_group(const Node& node, const std::string& name, Millis epoch) {
  Group group;
  group.name = name;
  if (node.has("family")) group.family = node["family"].text();
  if (node.has("keys")) group.keys = static_cast<std::uint64_t>(node["keys"].number());
  group.zipf = node["zipf"].number();
  group.writes = read_rate(node["writes"]);
  group.reads = read_rate(node["reads"]);
  group.deletes = read_rate(node["deletes"]);
  for (const Node& read : node.has("read_after") ? node["read_after"].entries() : std::vector<Node>{}) {
    group.later_reads.push_back({read["share"].number(), read_distribution(read["delay"], "", 0)});
  }
  group.replica_share = node["replica_reads"].number();
  group.set_on_miss = node["on_miss"].text() == "set";
  group.refresh_on_hit = node["on_hit"].text() == "refresh";
  group.refill_delay = node["refill_delay"].time();
  if (node.has("ttl")) group.ttl.base = read_distribution(node["ttl"], "ttl", epoch);
  if (node.has("field_ttl")) group.field_ttl = read_distribution(node["field_ttl"], "ttl", epoch);
  const Node jitter = node["ttl_jitter"];
  (jitter.kind() == Kind::Share ? group.ttl.jitter_share : group.ttl.jitter_seconds) = jitter.number();
  group.ttl.jitter_lengthens = is_addition(jitter.json());
  group.key_size = static_cast<std::uint32_t>(node["key_size"].number());
  read_group_value(node, group);
  group.preload_steady = node["preload"].kind() == Kind::Choice;
  if (!group.preload_steady) group.preload = static_cast<std::uint64_t>(node["preload"].number());
  group.start = node["start"].time();
  if (node.has("stop")) group.stop = node["stop"].time();
  if (node.has("hash_tags")) group.hash_tags = static_cast<std::uint32_t>(node["hash_tags"].number());
  group.db = static_cast<std::uint16_t>(node["db"].number());
  return group;
}

void note_jitter(const Node& jitter, const Group& group, Notes& notes) {
  const Ttl& ttl = group.ttl;
  const Json& json = jitter.json();
  const bool bare =
      json.is_number() || std::isdigit(static_cast<unsigned char>(json.get<std::string>().back())) != 0;
  if (bare && ttl.jitter_seconds > 0 && ttl.jitter_seconds < 1)
    notes.emplace_back(jitter.path() + R"( is taken as seconds; a share is written like "10%")");
  const double shortest =
      std::min(ttl.base.shortest_typical(), group.field_ttl.value_or(ttl.base).shortest_typical());
  if (ttl.jitter_lengthens || ttl.jitter_seconds <= shortest) return;
  notes.push_back(Note::warning(fmt::format(
      R"({}: {} either way is wider than a TTL of {}, so some keys expire at once; "+{}" only lengthens)",
      jitter.path(), show_seconds(ttl.jitter_seconds), show_seconds(shortest),
      spelled(ttl.jitter_seconds, Kind::Duration).get<std::string>())));
}

void set_titles(Scenario& scenario) {
  scenario.group_titles = scenario.group_names;
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    Group& group = scenario.groups[i];
    group.title = group.family.empty() ? group.name : group.family;
    if (!group.family.empty() && std::ranges::count(scenario.groups, group.family, &Group::family) > 1)
      group.title += " (" + group.name + ")";
    scenario.group_titles[i] = group.title;
  }
}

void read_groups(const Node& workload, Scenario& scenario) {
  for (const auto& [name, json] : workload.json().items()) {
    const Group& group =
        scenario.groups.emplace_back(read_group(workload[name], name, scenario.epoch.value_or(0)));
    check_group(workload[name], group, scenario);
    scenario.group_names.push_back(name);
    note_jitter(workload[name]["ttl_jitter"], group, scenario.notes);
    const bool silent = group.writes.empty() && group.reads.empty() && group.deletes.empty();
    if ((silent || group.start >= scenario.duration) && group.preload == 0 && !group.preload_steady) {
      scenario.notes.emplace_back(workload[name].path() +
                                  " has no requests within the run and no preload, so it does nothing");
    }
    if (group.hash_tags > 0 &&
        std::ranges::none_of(scenario.policies, is_cluster_node, &PolicyConfig::settings)) {
      scenario.notes.emplace_back(
          workload[name]["hash_tags"].path() +
          " is unused: tags matter only on a cluster node, which cluster_slots makes");
    }
  }
}

void read_prefixes(const Node& groups, Trace& trace, std::vector<std::string>& names) {
  if (!trace.names_keys())
    groups.reject("the " + trace.format + " format has numbers for keys, so there are no prefixes to map");
  if (groups.has("other"))
    groups.reject(R"("other" names the keys that match no prefix; choose another name)");
  for (const auto& [name, json] : groups.json().items()) {
    for (const Node& prefix : groups[name].entries()) {
      if (std::ranges::count(trace.prefixes, prefix.text(), &KeyPrefix::prefix) > 0)
        prefix.reject("this prefix is mapped twice");
      if (trace.prefixes.size() == 1000) prefix.reject("there are more than the limit of 1,000 prefixes");
      trace.prefixes.push_back({prefix.text(), static_cast<std::uint16_t>(names.size())});
    }
    names.push_back(name);
  }
}

void read_trace(const Node& node, Scenario& scenario) {
  Trace& trace = scenario.trace.emplace();
  trace.path = node["path"].text();
  trace.format = node["format"].text();
  trace.set_on_miss = node["on_miss"].text() == "set";
  trace.refill_delay = node["refill_delay"].time();
  if (node.has("ttl")) trace.ttl = Ttl{read_distribution(node["ttl"], "ttl", scenario.epoch.value_or(0))};
  if (node.has("rate")) trace.rate = node["rate"].number();
  if (node.has("groups")) read_prefixes(node["groups"], trace, scenario.group_names);
  trace.other_group = static_cast<std::uint16_t>(scenario.group_names.size());
  scenario.group_names.emplace_back(node.has("groups") ? "other" : "trace");

  if (trace.set_on_miss && !trace.ttl)
    refuse(R"(trace.ttl: missing; "on_miss": "set" needs a time like "60s", or null for no TTL)");
  if (trace.refill_delay > 0 && !trace.set_on_miss)
    node["refill_delay"].reject(R"(this needs "on_miss": "set")");
  if (trace.rate && trace.format != "meta")
    node["rate"].reject("this format has times of its own; leave the rate out");
  if (trace.ttl && !trace.set_on_miss) {
    scenario.notes.emplace_back(
        R"(trace.ttl applies only with "on_miss": "set", or to a file without a ttl column)");
  }
  if (!trace.is_pipe()) File::input(trace.path);
}

}  // namespace

void read_workload(const Node& document, Scenario& scenario) {
  if (document.has("workload")) {
    read_groups(document["workload"], scenario);
  } else if (document.has("trace")) {
    read_trace(document["trace"], scenario);
  } else {
    for (const Node& line : document["script"].entries()) scenario.script.push_back(line.text());
    scenario.group_names = {"script"};
    scenario.open(1, scenario.policies);  // This refuses a bad line.
  }
  set_titles(scenario);
}

}  // namespace ttlsim
