#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ttlsim {

enum class ValueType : std::uint8_t { String, Counter, Hash, List, Set, Zset, Stream };

/// In the order of ValueType, as scenarios spell them.
inline constexpr auto kValueTypeNames =
    std::to_array<std::string_view>({"string", "counter", "hash", "list", "set", "zset", "stream"});

constexpr std::string_view name_of(ValueType type) { return kValueTypeNames[static_cast<std::size_t>(type)]; }

constexpr std::optional<ValueType> value_type_named(std::string_view name) {
  for (std::size_t i = 0; i < kValueTypeNames.size(); ++i) {
    if (kValueTypeNames[i] == name) return static_cast<ValueType>(i);
  }
  return std::nullopt;
}

constexpr bool is_collection(ValueType type) { return type > ValueType::Counter; }

/// How a server keeps a value. A growing collection moves down this list, and never back.
enum class Encoding : std::uint8_t {
  Text,           ///< A string as SET stores it: beside its header, if it is short.
  Integer,        ///< The number, in place of a pointer.
  SharedInteger,  ///< A pointer to one of the server's ready-made small numbers.
  Separate,       ///< A string in a block of its own, as APPEND and SETBIT leave it.
  Intset,
  Packed,  ///< One listpack or ziplist.
  Table,   ///< A hash table, and for a zset a skiplist too.
  Chain,   ///< Packed nodes: a long list, or a stream.
};

/// A whole value as a request writes it: a string, or a collection whose elements are alike.
struct ValueShape {
  std::uint32_t size = 0;  ///< Of a string, or of each element.
  std::uint32_t elements = 1;
  std::uint16_t field_size = 0;  ///< Of a hash's field names.
  ValueType type = ValueType::String;
  bool integer = false;  ///< The string is the decimal text of a 64-bit number.

  bool operator==(const ValueShape&) const = default;
};

/// A value as one server holds it.
struct StoredValue {
  ValueType type = ValueType::String;
  Encoding encoding = Encoding::Text;
  std::int64_t length = 0;     ///< The application's own bytes.
  std::int64_t allocated = 0;  ///< Beyond the key and the value's header. The layout sizes a Text itself.
  /// The effort of freeing it, as lazy freeing counts: a table's elements, a chain's nodes, or else 1.
  std::int64_t parts = 1;
};

}  // namespace ttlsim
