// The 20-byte binary records that libCacheSim and Segcache use for Twitter's traces.

#include <boost/endian/conversion.hpp>

#include "core/error.hpp"
#include "trace/second_spreader.hpp"

namespace ttlsim {
namespace {

class TwrReader final : public SecondSpreader {
 public:
  explicit TwrReader(const ReaderContext& context) : SecondSpreader{context} {}

 private:
  static constexpr std::size_t kRecordBytes = 20;

  std::string where() const override {
    return fmt::format("{}: byte offset {}", context_.bytes.name(), context_.bytes.offset());
  }

  bool has_record() {
    while (context_.bytes.window().size() < kRecordBytes) {
      if (context_.bytes.read_more()) continue;
      if (context_.bytes.window().empty()) return false;
      refuse("{}: the last record is truncated to {} of its {} bytes", where(),
             context_.bytes.window().size(), kRecordBytes);
    }
    return true;
  }

  void read_rows() override {
    using boost::endian::load_little_u32;
    for (bool same_second = true; same_second && has_record(); context_.bytes.consume(kRecordBytes)) {
      const auto* record = reinterpret_cast<const unsigned char*>(context_.bytes.window().data());
      const std::uint32_t sizes = load_little_u32(record + 12);
      const std::uint32_t action = load_little_u32(record + 16);
      const std::uint32_t code = action >> 24;
      if (code == 0 || code > kMemcachedOperations.size()) {
        refuse("{}: operation {} is not from 1 to 11; the file is corrupt, or not in the twr format", where(),
               code);
      }
      const Operation& operation = kMemcachedOperations[code - 1];
      same_second =
          add(load_little_u32(record), {.key = context_.keys.key(boost::endian::load_little_u64(record + 4)),
                                        .key_size = sizes >> 22,
                                        .value_size = sizes & 0x3f'ffff,
                                        .ttl = action & 0xff'ffff,
                                        .repeats = 1,
                                        .group = 0,
                                        .flags = operation.flags,
                                        .op = operation.op});
    }
  }
};

}  // namespace

std::unique_ptr<TraceReader> twr_reader(const ReaderContext& context) {
  return std::make_unique<TwrReader>(context);
}

}  // namespace ttlsim
