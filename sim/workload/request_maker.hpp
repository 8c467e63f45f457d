#pragma once

#include <optional>
#include <span>

#include "workload/group.hpp"

namespace ttlsim {

/// Makes one kind of request for a group. It has its own streams for TTLs and sizes, and draws from them
/// for every request that could write, so no request depends on another kind's rate or on a hit.
class RequestMaker {
 public:
  RequestMaker(const Group& group, std::size_t index, Op op, Seed group_seed, std::string_view purpose);

  /// The position of the group's key with this number.
  Key key(std::uint64_t number) const {
    const Key key = key_of(salt_ + number);
    return group_.hash_tags == 0 ? key : under_a_tag(key);
  }

  /// Fills `requests` from as many times and key numbers.
  void make(std::span<Request> requests, std::span<const Time> times, std::span<const std::uint64_t> numbers);
  Request make(Time time, std::uint64_t number);

 private:
  Key under_a_tag(Key key) const;

  const Group& group_;
  std::uint64_t salt_;
  Random routes_;
  Random ttls_;
  Random sizes_;
  Random elements_;
  Random field_ttls_;
  std::optional<Ttl> field_ttl_;
  Request blank_;
  std::optional<Millis> fixed_ttl_;
  bool draws_ttl_;
  bool draws_size_;
  bool draws_elements_;
};

}  // namespace ttlsim
