#include "keyspace/table_set.hpp"

namespace ttlsim {

std::int64_t TableSet::scan(Cursor& cursor, std::int64_t want, std::int64_t most_steps,
                            std::vector<KeyRef>& into) const {
  return buckets().sweep(cursor.position_, want, most_steps, into);
}

std::int64_t TableSet::walk_by_index(Cursor& cursor, std::int64_t want, std::int64_t most_steps,
                                     std::vector<KeyRef>& into) const {
  return buckets().walk_by_index(cursor.position_, want, most_steps, into);
}

KeyRef TableSet::draw(Random& random, std::vector<KeyRef>& scratch, std::int64_t& probes) const {
  return buckets().draw(random, scratch, probes);
}

void TableSet::sample(Random& random, std::int64_t want, std::vector<KeyRef>& into) const {
  into.clear();
  buckets().sample(random, want, into);
}

}  // namespace ttlsim
