#include "workload/read_ahead.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

#include "workload/synthetic.hpp"

namespace ttlsim {
namespace {

std::vector<Group> busy_groups() {
  std::vector<Group> groups(3);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    groups[i].name = std::to_string(i);
    groups[i].writes = {{.steps = {{0, 5000}}}};
    groups[i].ttl.base = {Distribution::Form::Exponential, 2};
    groups[i].value_size = {Distribution::Form::Uniform, 10, 900};
  }
  groups[1].later_reads = {{0.5, {Distribution::Form::Fixed, 1}}};
  return groups;
}

/// Every field that the groups above draw, in order.
std::vector<std::int64_t> drain(Source& source, std::size_t batch_size) {
  std::vector<std::int64_t> fields;
  std::vector<Request> batch(batch_size);
  while (const std::size_t count = source.next(batch)) {
    for (const Request& request : std::span{batch}.first(count)) {
      fields.insert(fields.end(), {request.time, static_cast<std::int64_t>(request.key), request.deadline,
                                   request.value_size});
    }
    EXPECT_LE(source.progress(), 1);
  }
  return fields;
}

TEST(ReadAhead, GivesTheSameRequests) {
  const std::vector<Group> groups = busy_groups();
  const auto open = [&] { return synthetic_source(groups, 10 * kSecond, Seed{1, 1}, nullptr); };
  const std::vector<std::int64_t> direct = drain(*open(), Source::kBatch);
  ASSERT_GT(direct.size(), 4 * 150'000);
  for (const std::size_t batch_size : {7, 512, 5000}) {
    const std::unique_ptr<Source> ahead = read_ahead(open());
    EXPECT_EQ(drain(*ahead, batch_size), direct);
    EXPECT_EQ(ahead->end(), 10 * kSecond);
  }
}

/// Gives one request at a time, and fails after so many.
class FailingSource final : public Source {
 public:
  explicit FailingSource(std::int64_t good) : left_{good} {}
  std::size_t next(std::span<Request> batch) override {
    if (left_-- == 0) throw std::runtime_error{"cut short"};
    batch.front() = {};
    return 1;
  }
  Time end() const override { return 0; }
  double progress() const override { return 0; }

 private:
  std::int64_t left_;
};

TEST(ReadAhead, FailsAfterTheLastGoodRequest) {
  const std::unique_ptr<Source> source = read_ahead(std::make_unique<FailingSource>(100'000));
  std::vector<Request> batch(Source::kBatch);
  std::size_t good = 0;
  const auto read_on = [&] {
    while (const std::size_t count = source->next(batch)) good += count;
  };
  EXPECT_THROW(read_on(), std::runtime_error);
  EXPECT_EQ(good, 100'000);
}

TEST(ReadAhead, CanBeDroppedAtAnyPointOfAnEndlessSource) {
  for (const int batches : {0, 1, 100}) {
    const std::unique_ptr<Source> source = read_ahead(std::make_unique<FailingSource>(-1));
    std::vector<Request> batch(Source::kBatch);
    for (int i = 0; i < batches; ++i) EXPECT_GT(source->next(batch), 0);
  }
}

}  // namespace
}  // namespace ttlsim
