#pragma once

#include <array>
#include <deque>
#include <vector>

#include "core/prefetch.hpp"
#include "core/request.hpp"

namespace ttlsim::memcached {

/// A reading of memcached's clock, which counts whole seconds.
using Seconds = std::int64_t;
inline constexpr Seconds kNoExpiry = kNever / kSecond;

enum Temperature : std::uint8_t { kHot, kWarm, kCold, kTemperatures };

struct Item {
  Key key = 0;
  Seconds expires = 0;
  std::uint64_t ticket = 0;  ///< Its place in its list; 0 when it is in none.
  std::int32_t touched = 0;
  std::uint8_t slab_class = 0;
  Temperature list = kHot;
  bool fetched = false;
  bool active = false;
};

/// The items, and the HOT, WARM and COLD list of each slab class.
///
/// A list is a queue of tickets rather than a chain of links, so a crawl can prefetch. An item that leaves
/// or moves voids its ticket, and a list drops void tickets once they are the majority.
class Items {
 public:
  using Id = std::uint32_t;
  struct Ticket {
    std::uint64_t number;
    Id item;
  };
  struct List {
    std::deque<Ticket> tickets;  ///< Oldest first, in ascending order.
    std::int64_t items = 0;
  };

  explicit Items(std::size_t classes) : lists_(classes * kTemperatures) {}

  Item& operator[](Id id) { return items_[id]; }
  const Item& operator[](Id id) const { return items_[id]; }
  std::size_t classes() const { return lists_.size() / kTemperatures; }
  const std::vector<List>& lists() const { return lists_; }
  std::int64_t count(std::size_t slab_class, Temperature list) const {
    return lists_[slab_class * kTemperatures + list].items;
  }
  bool is_valid(const Ticket& ticket) const { return items_[ticket.item].ticket == ticket.number; }

  Id add(const Item& item) {
    if (unused_.empty()) {
      unused_.push_back(static_cast<Id>(items_.size()));
      items_.emplace_back();
    }
    const Id id = unused_.back();
    unused_.pop_back();
    items_[id] = item;
    link(id);
    return id;
  }
  void remove(Id id) {
    --list_of(items_[id]).items;
    items_[id].ticket = 0;
    unused_.push_back(id);
  }
  void move_to_head(Id id, Temperature list) {
    --list_of(items_[id]).items;
    items_[id].list = list;
    link(id);
  }

  /// The oldest item of a list that is not empty.
  Id tail(std::size_t slab_class, Temperature list) {
    std::deque<Ticket>& tickets = lists_[slab_class * kTemperatures + list].tickets;
    while (!is_valid(tickets.front())) tickets.pop_front();
    if (tickets.size() > 4) prefetch_line(&items_[tickets[4].item]);
    return tickets.front().item;
  }

 private:
  List& list_of(const Item& item) { return lists_[std::size_t{item.slab_class} * kTemperatures + item.list]; }

  void link(Id id) {
    List& list = list_of(items_[id]);
    items_[id].ticket = ++last_ticket_;
    list.tickets.push_back({last_ticket_, id});
    if (std::ssize(list.tickets) > 2 * ++list.items + 64) {
      std::erase_if(list.tickets, [this](const Ticket& ticket) { return !is_valid(ticket); });
    }
  }

  std::vector<Item> items_;
  std::vector<Id> unused_;
  std::vector<List> lists_;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace ttlsim::memcached
