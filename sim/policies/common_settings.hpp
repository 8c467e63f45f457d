#pragma once

#include "engine/server/server_settings.hpp"

namespace ttlsim {

/// The settings that several policies share. One that a single policy has is declared in that policy's file.
namespace setting {

inline constexpr auto kHz =
    Setting<Kind::Number>{"hz", "10", "Cycles of active expiry a second", 0.001, 10'000}.as(Role::Directive);
inline constexpr auto kEffort =
    Setting<Kind::Integer>{"active_expire_effort", "1",
                           "Higher means larger samples, a lower threshold and a longer time limit", 1, 10}
        .as(Role::Directive);
inline constexpr Setting<Kind::Integer> kSampleSize{"sample_size", "20", "Keys examined in one sample", 1,
                                                    1'000'000};
inline constexpr Setting<Kind::Share> kRepeatThreshold{
    "repeat_threshold", "0.25", "A cycle takes another sample if more than this share was stale", 0, 1};
inline constexpr Setting<Kind::Share> kTimeBudget{
    "time_budget", "0.25", "A cycle's time limit, as a share of the time between two cycles", 0, 1};
inline constexpr auto kTickDelay =
    Setting<Kind::Duration>{"tick_delay", "600us", "How late the machine wakes the server for a tick", 0, 1}
        .as(Role::MachineCost);
inline constexpr auto kClients =
    Setting<Kind::Integer>{"clients", "0", "Connected clients; with many, dynamic_hz raises hz", 0,
                           10'000'000}
        .as(Role::Deployment);
inline constexpr auto kDynamicHz =
    Setting<Kind::Flag>{"dynamic_hz", "true", "Double hz until the number of clients is at most 200 times hz"}
        .as(Role::Directive);
inline constexpr Setting<Kind::Flag> kLazy{"lazy", "true", "A command that meets an expired key removes it"};
inline constexpr auto kActive =
    Setting<Kind::Flag>{"active", "true", "Background work looks for expired keys"}.as(Role::Deployment);

}  // namespace setting

Parameters switch_settings();
/// `hz` as a real server takes it: a whole number up to 500.
Parameter server_hz_setting();

/// The prices of Valkey 9.1. Every design that has not been measured starts from them, so that a comparison
/// of CPU time compares the designs and not their price lists.
const Costs& standard_costs();
/// Those prices, with the prices of an index.
Parameters standard_cost_settings();

/// `hz`, as dynamic_hz raises it for many clients.
double hz_in_force(const Settings& settings);
/// The time between a server's ticks, which it works out in whole milliseconds.
Time server_tick_period(const Settings& settings);

}  // namespace ttlsim
