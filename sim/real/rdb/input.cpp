#include "real/rdb/input.hpp"

#include <fmt/format.h>
#include <isa-l/crc64.h>
#include <lzf.h>

#include "core/error.hpp"

namespace ttlsim {
namespace {

// What a string may start with in place of its length.
constexpr std::uint8_t kInteger8 = 0xC0;
constexpr std::uint8_t kInteger16 = 0xC1;
constexpr std::uint8_t kInteger32 = 0xC2;
constexpr std::uint8_t kLzf = 0xC3;

bool starts_integer(std::uint8_t first) { return first >= kInteger8 && first <= kInteger32; }

}  // namespace

RdbInput::RdbInput(const std::string& path)
    : stream_{path},
      at_{stream_.window().data()},
      end_{at_ + stream_.window().size()},
      unpacked_{std::make_unique_for_overwrite<char[]>(kLongestText)} {}

std::uint64_t RdbInput::checksum() {
  // ISA-L inverts the sum at both ends, and Redis does not.
  const auto* bytes = reinterpret_cast<const unsigned char*>(stream_.window().data());
  checksum_ = ~crc64_jones_refl(~checksum_, bytes, used());
  stream_.consume(used());
  return checksum_;
}

bool RdbInput::read_more() {
  checksum();
  const bool more = stream_.read_more();
  at_ = stream_.window().data();
  end_ = at_ + stream_.window().size();
  return more;
}

std::string_view RdbInput::peek(std::size_t count) {
  while (left() < count && read_more()) {
  }
  return {at_, std::min(count, left())};
}

void RdbInput::fill(std::size_t count) {
  if (peek(count).size() == count) return;
  refuse(
      "{}: it ends at byte offset {}, before the backup does, so it is cut short or damaged; copy it again "
      "once the server has finished writing it",
      name(), offset() + left());
}

void RdbInput::skip_far(std::uint64_t count) {
  while (count > left()) {
    count -= left();
    at_ = end_;
    fill(1);
  }
  at_ += count;
}

std::size_t RdbInput::drain() {
  const std::size_t start = offset();
  do {
    at_ = end_;
  } while (read_more());
  return offset() - start;
}

void RdbInput::damaged(std::string_view problem) const {
  refuse("{}: it is damaged at byte offset {}: {}; copy it again, or take a new backup", name(), offset() - 1,
         problem);
}

std::uint64_t RdbInput::long_length(std::uint8_t first) {
  if (first < 0x80) return (first & 0x3FU) << 8 | byte();
  if (first == 0x80) return __builtin_bswap32(number<std::uint32_t>());
  if (first != 0x81) damaged("a length should start there");
  return __builtin_bswap64(number<std::uint64_t>());
}

void RdbInput::skip_lengths(int count) {
  for (int i = 0; i < count; ++i) length();
}

std::int64_t RdbInput::small_integer(std::uint8_t first) {
  if (first == kInteger8) return number<std::int8_t>();
  return first == kInteger16 ? number<std::int16_t>() : number<std::int32_t>();
}

RdbInput::Packed RdbInput::packed_sizes() {
  constexpr std::uint64_t kBestRatio = 88;  // LZF's longest copy is 264 bytes, and takes 3.
  const std::uint64_t size = length();
  const std::uint64_t unpacked = length();
  if (size == 0 || unpacked == 0 || unpacked / kBestRatio > size) {
    damaged("a compressed string cannot have that length");
  }
  return {size, static_cast<Bytes>(unpacked)};
}

Atom RdbInput::atom() {
  constexpr std::uint64_t kLongestNumber = 20;
  const std::uint8_t first = byte();
  if (starts_integer(first)) {
    const std::int64_t value = small_integer(first);
    return {static_cast<Bytes>(fmt::format_int{value}.size()), value};
  }
  if (first == kLzf) {
    const Packed packed = packed_sizes();
    skip(packed.size);
    return {packed.length};
  }
  const std::uint64_t size = first < 0x40 ? first : long_length(first);
  if (size <= kLongestNumber) return Atom::of(take(size));
  skip(size);
  return {static_cast<Bytes>(size)};
}

RdbInput::Text RdbInput::text() {
  const auto held = [](std::string_view contents) {
    return Text{static_cast<Bytes>(contents.size()), contents};
  };
  const std::uint8_t first = byte();
  if (starts_integer(first))
    return held({unpacked_.get(),
                 std::to_chars(unpacked_.get(), unpacked_.get() + kLongestText, small_integer(first)).ptr});
  if (first != kLzf) {
    const std::uint64_t size = first < 0x40 ? first : long_length(first);
    if (size <= kLongestText) return held(take(size));
    skip(size);
    return {static_cast<Bytes>(size), {}};
  }
  const Packed packed = packed_sizes();
  if (std::max(packed.size, static_cast<std::uint64_t>(packed.length)) > kLongestText) {
    skip(packed.size);
    return {packed.length, {}};
  }
  const unsigned length = lzf_decompress(take(packed.size).data(), static_cast<unsigned>(packed.size),
                                         unpacked_.get(), kLongestText);
  if (length != packed.length) damaged("the compressed string that ends there cannot be decompressed");
  return held({unpacked_.get(), length});
}

}  // namespace ttlsim
