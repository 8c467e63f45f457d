#pragma once

#include <queue>
#include <vector>

#include "workload/stream.hpp"

namespace ttlsim {

/// The requests of many streams, in order of time, and within an instant in the order of the streams.
///
/// Which stream comes next is a coin toss that no processor can predict. So it works in rounds: each stream
/// makes its requests up to a common horizon in one go, and their times are then merged without branches.
class StreamMerger {
 public:
  void add(const Stream& stream);

  /// Fills the start of `requests`, and as much of `numbers` with the numbers of their keys. Returns the
  /// count, which is 0 once there are no more.
  std::size_t take(std::span<Request> requests, std::span<std::uint64_t> numbers);

 private:
  /// A time and a stream's index.
  using Turn = std::pair<Time, std::size_t>;
  struct Run {
    std::size_t stream;
    std::size_t count;
  };

  /// Chooses the streams of the next round, and how many requests each makes.
  void plan_round();
  void make_round();
  void make(const Run& run, Request* requests, std::uint64_t* numbers);
  void queue(std::size_t stream);

  std::vector<Stream> streams_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting_;
  std::vector<Run> runs_;
  // The round that is being handed out.
  std::vector<Request> made_;
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint64_t> order_;  ///< Each a time from the round's start, above an index into `made_`.
  std::vector<std::uint64_t> merged_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace ttlsim
