#include "workload/request_maker.hpp"

#include "core/cluster_slot.hpp"

namespace ttlsim {

RequestMaker::RequestMaker(const Group& group, std::size_t index, Op op, Seed group_seed,
                           std::string_view purpose)
    : group_{group},
      salt_{(group_seed / "positions").value()},
      routes_{group_seed / purpose / "route"},
      ttls_{group_seed / purpose / "ttl"},
      sizes_{group_seed / purpose / "size"},
      elements_{group_seed / purpose / "elements"},
      field_ttls_{group_seed / purpose / "field_ttl"} {
  blank_.op = op;
  if (op == Op::Set && group.field_ttl) {
    blank_.op = Op::AddField;
    field_ttl_ = group.ttl;
    field_ttl_->base = *group.field_ttl;
  }
  blank_.group = static_cast<std::uint16_t>(index);
  blank_.db = group.db;
  blank_.key_size = group.key_size;
  blank_.type = group.type;
  blank_.field_size = group.field_size;
  if (op == Op::Get && group.set_on_miss) blank_.flags |= Request::kSetOnMiss;
  if (op == Op::Get && group.refresh_on_hit) blank_.flags |= Request::kRefreshOnHit;
  const bool writes = op == Op::Set || blank_.flags != 0;
  // What never varies is worked out once.
  if (writes) fixed_ttl_ = group.ttl.fixed();
  draws_ttl_ = writes && !fixed_ttl_;
  draws_size_ = writes && group.value_size.form != Distribution::Form::Fixed;
  draws_elements_ = writes && is_collection(group.type);
  if (!draws_size_) blank_.value_size = static_cast<std::uint32_t>(group.value_size.a);
}

/// The tags are spread evenly over the slots, so that no two share one on a node that has enough.
Key RequestMaker::under_a_tag(Key key) const {
  const Key tag = static_cast<std::uint32_t>(key) % group_.hash_tags;
  return at_slot_fraction(key, salt_ + (tag << kSlotBits) / group_.hash_tags);
}

void RequestMaker::make(std::span<Request> requests, std::span<const Time> times,
                        std::span<const std::uint64_t> numbers) {
  // Copies stay in registers, where members would be read again after each store.
  const std::optional<Millis> ttl = fixed_ttl_;
  const std::uint64_t salt = salt_;
  const Request blank = blank_;
  // Each is completed in place: a copy of one that was just changed would stall until those stores had
  // landed.
  for (std::size_t i = 0; i < requests.size(); ++i) {
    Request& made = requests[i] = blank;
    made.time = times[i];
    made.key = key_of(salt + numbers[i]);
    if (ttl) made.deadline = deadline_after(made.time, *ttl);
  }
  if (group_.hash_tags > 0) {
    for (Request& request : requests) request.key = under_a_tag(request.key);
  }
  if (group_.replica_share > 0 && blank_.op == Op::Get) {
    for (Request& request : requests)
      request.op = routes_.unit() < group_.replica_share ? Op::ReplicaGet : Op::Get;
  }
  if (draws_ttl_) {
    for (Request& request : requests) group_.ttl.apply(request, ttls_);
  }
  if (field_ttl_) {
    for (Request& request : requests) {
      Request field{.time = request.time};
      field_ttl_->apply(field, field_ttls_);
      request.detail.field_deadline = field.deadline;
    }
  }
  if (draws_size_) {
    for (Request& request : requests) {
      const double size = group_.value_size.draw(request.time, sizes_);
      request.value_size = static_cast<std::uint32_t>(std::min(size + 0.5, kLargestValue));
    }
  }
  if (draws_elements_) {
    for (Request& request : requests) {
      const double count = group_.elements.draw(request.time, elements_) + 0.5;
      request.elements = static_cast<std::uint32_t>(
          std::clamp(count, 1.0, most_elements(request.value_size + request.field_size)));
    }
  }
}

Request RequestMaker::make(Time time, std::uint64_t number) {
  Request request;
  make({&request, 1}, {&time, 1}, {&number, 1});
  return request;
}

}  // namespace ttlsim
