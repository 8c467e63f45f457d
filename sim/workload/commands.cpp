#include "workload/commands.hpp"

#include <array>
#include <map>

#include "core/text.hpp"

namespace ttlsim {
namespace {

/// How a command states a deadline.
struct TimeForm {
  std::string_view name;
  Millis unit;
  bool absolute;
};

constexpr auto kTimeForms =
    std::to_array<TimeForm>({{"ex", 1000, false}, {"px", 1, false}, {"exat", 1000, true}, {"pxat", 1, true}});

enum class Syntax : std::uint8_t {
  NoKeys,
  Flush,
  FirstKey,     ///< KEY, and arguments that write nothing.
  EveryKey,     ///< KEY...
  Pairs,        ///< KEY VALUE...
  KeyValue,     ///< KEY VALUE
  Payload,      ///< KEY, and arguments that are stored.
  Set,          ///< KEY VALUE OPTION...
  SetWithTime,  ///< KEY TIME VALUE
  GetEx,        ///< KEY OPTION
  Expire,       ///< KEY TIME CONDITION...
  Rename,
};

struct Family {
  std::string_view commands;
  Syntax syntax;
  Op op = Op::Get;
  std::uint16_t flags = 0;
  std::string_view time_form = {};
};

constexpr auto kFamilies = std::to_array<Family>({
    {"multi exec discard watch unwatch select ping echo auth hello client info dbsize time command quit "
     "reset eval evalsha eval_ro evalsha_ro fcall fcall_ro script function publish subscribe unsubscribe "
     "psubscribe punsubscribe",
     Syntax::NoKeys},
    {"flushdb", Syntax::Flush, Op::FlushDb},
    {"flushall", Syntax::Flush, Op::FlushAll},
    {"get ttl pttl expiretime pexpiretime type strlen getrange getbit hget hmget hgetall hexists hlen hkeys "
     "hvals hscan lrange lindex llen smembers sismember smismember scard srandmember sscan zrange zrevrange "
     "zrangebyscore zrevrangebyscore zscore zcard zcount zrank zrevrank zscan",
     Syntax::FirstKey},
    {"mget exists touch", Syntax::EveryKey},
    {"getdel", Syntax::FirstKey, Op::Get, Request::kDeleteOnHit},
    {"getex", Syntax::GetEx},
    {"set", Syntax::Set, Op::Set},
    {"setnx", Syntax::KeyValue, Op::Set, Request::kIfAbsent},
    {"getset", Syntax::KeyValue, Op::Set, Request::kAlsoReads},
    {"setex", Syntax::SetWithTime, Op::Set, 0, "ex"},
    {"psetex", Syntax::SetWithTime, Op::Set, 0, "px"},
    {"mset", Syntax::Pairs, Op::Set},
    {"incr decr incrby decrby", Syntax::FirstKey, Op::Modify, Request::kIntegerValue},
    {"append setrange setbit incrbyfloat hset hmset hsetnx hincrby hincrbyfloat lpush rpush sadd zadd "
     "zincrby pfadd xadd",
     Syntax::Payload, Op::Modify},
    {"lpushx rpushx lset linsert", Syntax::Payload, Op::Modify, Request::kIfPresent},
    {"hdel lpop rpop lrem ltrim srem spop zrem zpopmin zpopmax zremrangebyscore zremrangebyrank",
     Syntax::FirstKey, Op::Modify, Request::kIfPresent},
    {"del unlink", Syntax::EveryKey, Op::Delete},
    {"expire", Syntax::Expire, Op::Expire, 0, "ex"},
    {"pexpire", Syntax::Expire, Op::Expire, 0, "px"},
    {"expireat", Syntax::Expire, Op::Expire, 0, "exat"},
    {"pexpireat", Syntax::Expire, Op::Expire, 0, "pxat"},
    {"persist", Syntax::FirstKey, Op::Expire, Request::kIfPresent},
    {"rename", Syntax::Rename, Op::Rename},
    {"renamenx", Syntax::Rename, Op::Rename, Request::kIfAbsent},
});

const Family* family_of(std::string_view command) {
  static const auto by_name = [] {
    std::map<std::string, const Family*> families;
    for (const Family& family : kFamilies) {
      for (const std::string& name : split(family.commands, ' ')) families[name] = &family;
    }
    return families;
  }();
  const auto found = by_name.find(lower(command));
  return found == by_name.end() ? nullptr : found->second;
}

class Translation {
 public:
  Translation(const Family& family, std::span<const std::string> words, const CommandContext& context,
              const KeyMapper& keys)
      : family_{family}, words_{words}, context_{context}, keys_{keys} {}

  void append_to(std::vector<Request>& into) const {
    switch (family_.syntax) {
      case Syntax::NoKeys:
        break;
      case Syntax::Flush:
        into.push_back(
            {.time = context_.time, .group = keys_.group(""), .db = context_.db, .op = family_.op});
        break;
      case Syntax::EveryKey:
        require(words_.size() > 1, "needs a key");
        for (std::size_t i = 1; i < words_.size(); ++i) into.push_back(on_key(i));
        break;
      case Syntax::Pairs:
        require(words_.size() > 1 && words_.size() % 2 == 1, "needs pairs of key and value");
        for (std::size_t i = 1; i < words_.size(); i += 2) into.push_back(with_value(i, i + 1));
        break;
      default:
        into.push_back(single());
    }
  }

 private:
  Request single() const {
    Request request = on_key(1);
    switch (family_.syntax) {
      case Syntax::KeyValue:
        require(words_.size() == 3, "takes a key and a value");
        return with_value(1, 2);
      case Syntax::Payload:
        require(words_.size() > 2, "needs a value");
        for (const std::string& word : words_.subspan(2))
          request.value_size += static_cast<std::uint32_t>(word.size());
        break;
      case Syntax::Set:
        return with_options(with_value(1, 2), 3);
      case Syntax::SetWithTime:
        request = with_value(1, 3);
        request.deadline = deadline(*find_named(kTimeForms, family_.time_form), 2);
        break;
      case Syntax::GetEx:
        if (words_.size() > 2) request.flags |= Request::kRefreshOnHit;
        return with_options(request, 2);
      case Syntax::Expire:
        request.deadline = deadline(*find_named(kTimeForms, family_.time_form), 2);
        return with_options(request, 3);
      case Syntax::Rename:
        require(words_.size() == 3, "takes two keys");
        request.new_key = keys_.key(words_[2]);
        break;
      default:
        break;
    }
    return request;
  }

  void require(bool holds, std::string_view problem) const {
    if (!holds) throw BadCommand{fmt::format("{} {}", words_[0], problem)};
  }

  Request on_key(std::size_t index) const {
    require(index < words_.size(), "needs a key");
    const std::string& name = words_[index];
    return {.time = context_.time,
            .key = keys_.key(name),
            .key_size = static_cast<std::uint32_t>(name.size()),
            .group = keys_.group(name),
            .db = context_.db,
            .flags = family_.flags,
            .op = family_.op};
  }

  Request with_value(std::size_t key_index, std::size_t value_index) const {
    Request request = on_key(key_index);
    require(value_index < words_.size(), "needs a value");
    const std::string& value = words_[value_index];
    request.value_size = static_cast<std::uint32_t>(value.size());
    const auto number = parse<std::int64_t>(value);
    if (number && std::to_string(*number) == value) request.flags |= Request::kIntegerValue;
    return request;
  }

  Millis deadline(const TimeForm& form, std::size_t index) const {
    require(index < words_.size(), "needs a time");
    const auto amount = parse<std::int64_t>(words_[index]);
    if (!amount || (*amount <= 0 && family_.op != Op::Expire)) {
      throw BadCommand{fmt::format("{} needs a whole number{} as its time, not {}", words_[0],
                                   family_.op == Op::Expire ? "" : " above 0", quote(words_[index]))};
    }
    const Millis millis = std::clamp<Millis>(*amount, -1, Millis{1} << 50) * form.unit;
    return std::clamp<Millis>(millis + (form.absolute ? -context_.epoch : to_millis(context_.time)), -1,
                              kLastDeadline);
  }

  std::uint16_t flag_for(const std::string& option) const {
    const Syntax syntax = family_.syntax;
    if (syntax != Syntax::GetEx && option == "nx") return Request::kIfAbsent;
    if (syntax != Syntax::GetEx && option == "xx") return Request::kIfPresent;
    if (syntax == Syntax::Expire && option == "gt") return Request::kIfLater;
    if (syntax == Syntax::Expire && option == "lt") return Request::kIfEarlier;
    if (syntax == Syntax::Set && option == "get") return Request::kAlsoReads;
    if (syntax == Syntax::Set && option == "keepttl") return Request::kKeepTtl;
    if (syntax == Syntax::GetEx && option == "persist") return Request::kRefreshOnHit;
    throw BadCommand{fmt::format("{} has no option {}", words_[0], quote(option))};
  }

  Request with_options(Request request, std::size_t first) const {
    int deadlines = 0;
    for (std::size_t i = first; i < words_.size(); ++i) {
      const std::string option = lower(words_[i]);
      const TimeForm* form = family_.syntax == Syntax::Expire ? nullptr : find_named(kTimeForms, option);
      if (form != nullptr || option == "keepttl" || option == "persist") ++deadlines;
      if (form != nullptr) {
        request.deadline = deadline(*form, ++i);
      } else {
        request.flags |= flag_for(option);
      }
    }
    require(deadlines <= 1, "takes only one option for the TTL");
    const bool clash = (request.has(Request::kIfAbsent) &&
                        request.has(Request::kIfPresent | Request::kIfLater | Request::kIfEarlier)) ||
                       (request.has(Request::kIfLater) && request.has(Request::kIfEarlier));
    require(!clash, "has conditions that exclude each other; keep one");
    return request;
  }

  const Family& family_;
  std::span<const std::string> words_;
  const CommandContext& context_;
  const KeyMapper& keys_;
};

}  // namespace

void translate_command(std::span<const std::string> words, const CommandContext& context,
                       const KeyMapper& keys, std::vector<Request>& into) {
  const Family* family = family_of(words.front());
  if (family == nullptr) {
    throw BadCommand{quote(words.front()) +
                     " is not a command that ttlsim models, as SET, GET, DEL, EXPIRE and PERSIST are"};
  }
  Translation{*family, words, context, keys}.append_to(into);
}

}  // namespace ttlsim
