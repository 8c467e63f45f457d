#include "real/live/request_writer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "core/units.hpp"

namespace ttlsim {
namespace {

// Members are numbered in bytes above ASCII, so that the server takes none of them for a number.
constexpr std::uint32_t kMemberAlphabet = 128;

std::string element_name(std::uint32_t number, std::size_t size) {
  std::string name(size, 'm');
  for (char& letter : name) {
    letter = static_cast<char>(kMemberAlphabet + number % kMemberAlphabet);
    number /= kMemberAlphabet;
    if (number == 0) break;
  }
  return name;
}

std::string_view command_that_adds(ValueType type) {
  switch (type) {
    case ValueType::Hash:
      return "HSET";
    case ValueType::List:
      return "RPUSH";
    case ValueType::Set:
      return "SADD";
    case ValueType::Zset:
      return "ZADD";
    default:
      fail("measure cannot write a {}", name_of(type));
  }
}

}  // namespace

std::optional<std::string> obstacle_to_writing(const ValueShape& value) {
  // A server holds a transaction's words until it runs, and drops a client that has it hold 1 GiB.
  constexpr double kLargestTransaction = 0x1p29;
  constexpr double kOverheadEach = 64;
  if (!is_collection(value.type)) return std::nullopt;
  const bool hash = value.type == ValueType::Hash;
  const std::uint32_t member_size = hash ? value.field_size : value.size;
  if (value.type != ValueType::List && value.elements > std::pow(kMemberAlphabet, member_size)) {
    return fmt::format("{}: {} is too short for measure to name {} distinct elements; raise it",
                       hash ? "field_size" : "value_size", member_size, value.elements);
  }
  const double bytes = value.elements * (kOverheadEach + value.size + (hash ? value.field_size : 0));
  if (bytes <= kLargestTransaction) return std::nullopt;
  return fmt::format("elements: {} of them make {}, and measure writes a collection of at most {}",
                     value.elements, show_bytes(bytes), show_bytes(kLargestTransaction));
}

void RequestWriter::select(std::uint16_t db) {
  if (db != db_) server_.send({"SELECT", std::to_string(db)});
  db_ = db;
}

std::int64_t RequestWriter::write(const Request& request, std::optional<Expiry> expiry) {
  select(request.db);
  const std::string key = names_.name(request.key, request.key_size);
  const bool collection = is_collection(request.type);
  if (request.op == Op::Set)
    return collection ? write_collection(request, key, expiry) : write_string(request, key, expiry);
  if (request.op == Op::Delete) {
    server_.send({"DEL", key});
  } else if (request.op == Op::Get) {
    // TOUCH looks a key up as any read does, and spares the server sending the elements.
    server_.send({collection ? "TOUCH" : "GET", key});
  } else {
    fail("measure plays only reads, writes and deletes");
  }
  const std::int64_t decisive = server_.sent();
  if (request.has(Request::kRefreshOnHit)) set_expiry(key, expiry);
  return decisive;
}

std::int64_t RequestWriter::write_string(const Request& request, const std::string& key,
                                         std::optional<Expiry> expiry) {
  const std::string_view value = request.type == ValueType::Counter ? "1" : filler(request.value_size);
  if (expiry && !expiry->dated) {
    server_.send({"SET", key, value, "PX", std::to_string(expiry->millis)});
    return server_.sent();
  }
  server_.send({"SET", key, value});
  const std::int64_t decisive = server_.sent();
  if (expiry) set_expiry(key, expiry);
  return decisive;
}

/// In a transaction, so that a full server refuses all of the write or none of it.
std::int64_t RequestWriter::write_collection(const Request& request, const std::string& key,
                                             std::optional<Expiry> expiry) {
  constexpr std::uint32_t kElementsPerCommand = 500'000;  // Before 7.0 a command has at most 2^20 words.
  server_.send({"MULTI"});
  server_.send({"DEL", key});
  for (std::uint32_t first = 0; first < request.elements; first += kElementsPerCommand)
    add_elements(request, key, first, std::min(first + kElementsPerCommand, request.elements));
  if (expiry) set_expiry(key, expiry);
  server_.send({"EXEC"});
  return server_.sent();
}

void RequestWriter::add_elements(const Request& request, const std::string& key, std::uint32_t first,
                                 std::uint32_t end) {
  constexpr std::int64_t kFirstScore = 1'700'000'000;
  const ValueType type = request.type;
  std::vector<std::string> words{std::string{command_that_adds(type)}, key};
  for (std::uint32_t number = first; number < end; ++number) {
    if (type == ValueType::Zset) words.push_back(std::to_string(kFirstScore + number));
    if (type == ValueType::Hash) words.push_back(element_name(number, request.field_size));
    words.push_back(element_name(number, request.value_size));
  }
  server_.send({words.begin(), words.end()});
}

void RequestWriter::set_expiry(const std::string& key, std::optional<Expiry> expiry) {
  if (expiry) {
    server_.send({expiry->dated ? "PEXPIREAT" : "PEXPIRE", key, std::to_string(expiry->millis)});
  } else {
    server_.send({"PERSIST", key});
  }
}

std::string_view RequestWriter::filler(std::size_t size) {
  if (filler_.size() < size) filler_.resize(size, 'v');
  return std::string_view{filler_}.substr(0, size);
}

}  // namespace ttlsim
