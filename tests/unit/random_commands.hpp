#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "core/text.hpp"

namespace ttlsim {

/// `k` keys take any command. The rest are kept from commands whose result a replay cannot know exactly.
inline constexpr auto kTestKeys = std::to_array<const char*>(
    {"k0", "k1", "k2", "k3", "k4", "k5", "out", "drawn", "lex", "hll0", "hll1", "q0", "q1", "z0", "z1"});

// %k is a key, %m a member, %n a small number, %i an index, %t a TTL in seconds, %d a date in seconds, %u a
// number that rises, and {a,b} a choice. Every time is a whole number of thousands of seconds from the start.
inline constexpr std::string_view kCommandForms = R"(
SET %k %m {,,NX,XX,IFEQ %m,IFNE %m} {,GET} {,EX %t,PX %t000,EXAT %d,PXAT %d000,KEEPTTL,EXAT 5}
SET {%k,out} %n {EX %t,}
{SETNX,GETSET,APPEND} %k %m
{SETEX %k %t,PSETEX %k %t000} %m
{MSET,MSETNX} %k %m {,%k %m}
MSETEX 2 %k %m %k %m {,NX,XX} {,EX %t,KEEPTTL}
GETEX %k {,EX %t,PXAT %d000,PERSIST,EXAT 5}
{GETDEL,INCR,DECR,GET,EXISTS,PERSIST} %k
DELEX %k {,IFEQ %m,IFNE %m}
DELIFEQ %k %m
{INCRBY,DECRBY,INCRBYFLOAT} %k %i
INCREX %k {,BYINT %n} {,SATURATE} {,UBOUND 4} {,EX %t,EX %t ENX,PERSIST}
SETRANGE %k 1%n {zz,''}
SETBIT %k 1%n0 1
BITFIELD %k {GET u8 0,SET u8 #2%n 1,OVERFLOW SAT INCRBY i5 1%n0 1 GET u4 0}
BITOP {AND,OR,XOR} out %k %k
{DEL,UNLINK} %k {,%k,out,drawn,hll0}
{EXPIRE %k %t,PEXPIRE %k %t000,EXPIREAT %k %d,PEXPIREAT %k %d000,EXPIRE %k %t,EXPIRE %k -1} {,,NX,XX,GT,LT,XX GT}
EXPIRE {%k,%k,out,drawn,lex,hll0} %t
{RENAME,RENAMENX} %k %k
COPY %k %k {,DB 0,DB 1} {,REPLACE}
MOVE %k {0,1}
RESTORE out {0 %p,%t000 %p,%d000 %p ABSTTL,5 %p ABSTTL} {,REPLACE}
PFADD hll{0,1} {,%m %m}
PFMERGE hll{0,1} {,hll0,hll1}
{HSET,HMSET} %k %m %m {,%m %n}
{HSETNX,HINCRBY,HINCRBYFLOAT} %k %m %n
{HDEL,HMGET} %k %m {,%m %m}
{HGET %k %m,HEXISTS %k %m,HRANDFIELD %k,HGETALL %k}
HSETEX %k {,,NX,XX} {,FNX,FXX} {,EX %t,KEEPTTL,EXAT 5} FIELDS {1,2 %m %m} %m %m
HGETEX %k {,EX %t,PERSIST,EXAT 5} FIELDS 2 %m %m
{HGETDEL,HPERSIST} %k FIELDS 2 %m %m
{HEXPIRE %k %t,HPEXPIRE %k %t000,HEXPIREAT %k %d,HPEXPIREAT %k %d000,HEXPIRE %k 0} {,NX,XX,GT,LT} FIELDS 2 %m %m
{LPUSH,RPUSH,LPUSH,RPUSH,LPUSHX,RPUSHX} %k %m {,%m,%n %n}
{LPOP,RPOP} %k {,%n}
LINSERT %k {BEFORE,AFTER} %m %m
{LSET,LREM} %k %i %m
LTRIM %k %i %i
{LMPOP 2 %k %k,BLMPOP 0 1 %k,BLMPOP 0 2 q0 q1} {LEFT,RIGHT} {,COUNT 2}
{BLPOP,BRPOP,BZPOPMIN,BZPOPMAX} %k 0
{BLPOP q1 q0,BZPOPMAX z0 z1} 0
{RPUSH q{0,1} %m %m,ZADD z0 1 a 2 b}
{LMOVE %k %k {LEFT,RIGHT} {LEFT,RIGHT},BLMOVE %k %k {LEFT,RIGHT} {LEFT,RIGHT} 0}
{RPOPLPUSH %k %k,BRPOPLPUSH %k %k 0}
SORT %k {,ALPHA,BY nosort} {,LIMIT %n %i} {,GET # GET #} {,STORE out}
{SADD,SADD,SREM} %k %m {,%m %m}
SMOVE %k %k %m
{SADD drawn %u,SPOP drawn {,%n},SPOP %k 99}
{SUNIONSTORE,SINTERSTORE,SDIFFSTORE} %k %k {,%k}
ZADD %k {,,,NX,XX,GT,LT,XX GT CH} %n %m {,%n %m %i.5 %m}
{ZINCRBY %k,ZADD %k {NX,XX,GT} INCR} %i %m
ZREM %k %m {,%m}
{ZPOPMIN,ZPOPMAX} %k {,%n}
{ZMPOP 2 %k %k,BZMPOP 0 1 %k,BZMPOP 0 2 z0 z1} {MIN,MAX} {,COUNT 2}
ZREMRANGEBYRANK %k %i %i
ZREMRANGEBYSCORE %k {-inf,%i,(%i} {+inf,%n,(%n}
{ZUNIONSTORE,ZINTERSTORE} %k 2 %k %k {,WEIGHTS %i %n} {,AGGREGATE {SUM,MIN,MAX}}
ZDIFFSTORE %k 2 %k %k
ZRANGESTORE %k %k {%i %i {,REV},{%i,(%i} {%i,+inf} BYSCORE {,REV} {,LIMIT %n %i}}
ZADD lex 0 %m 0 %m
{ZREMRANGEBYLEX lex {-,[%m,(%m} {+,[%m,(%m},ZRANGESTORE out lex {-,+,[%m} {-,+,(%m} BYLEX {,REV}}
GEOADD {%k,z1} {,NX,XX} 13.%n 52.%n %m 13.1 {52,52,89} %m
GEOSEARCHSTORE out z1 {FROMMEMBER %m,FROMLONLAT 13.2 52.2} {BYRADIUS 1%n km,BYBOX 2%n 1%n mi} {,COUNT 1}
{GEORADIUS z1 13.2 52.2,GEORADIUSBYMEMBER z1 %m} 1%n km {,STORE out,STOREDIST out}
XADD %k {,,NOMKSTREAM} {,MAXLEN %n,MAXLEN ~ %n,MINID %u} {%u,%u-*,1-1} %m %m
XTRIM %k {MAXLEN %n,MAXLEN ~ 0,MINID = %u}
{XDEL %k,XDELEX %k IDS 1,XACK %k g,XACKDEL %k g IDS 1} 1-1
XGROUP {CREATE %k g {0,$} {,MKSTREAM},DESTROY %k g}
XREADGROUP GROUP g c {,COUNT 1} STREAMS %k >
{GET %k,GET %k,GET %k,GET %k,GET %k,GET %k,FLUSHDB,FLUSHALL}
)";

/// Commands of every form that the table has, on a few keys and members, so that they often meet.
class RandomCommands {
 public:
  RandomCommands(Seed seed, std::int64_t unix_seconds) : random_{seed}, start_{unix_seconds} {}

  std::string next() { return expand(forms_[random_.below(forms_.size())]); }

  std::string expand(std::string_view form) {
    std::string text{form};
    for (std::size_t close = text.find('}'); close != std::string::npos; close = text.find('}')) {
      const std::size_t open = text.rfind('{', close);
      const std::vector<std::string> choices = split(text.substr(open + 1, close - open - 1), ',');
      text.replace(open, close - open + 1, choices[random_.below(choices.size())]);
    }
    for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%'))
      text.replace(at, 2, draw(text[at + 1]));
    return text;
  }

 private:
  std::string draw(char kind) {
    const auto number = static_cast<std::int64_t>(random_.below(6));
    // No two TTLs are equal, as GT and LT would then depend on the clock.
    const std::int64_t ttl = 1000 * (++drawn_ + 100'000 * (number + 1));
    switch (kind) {
      case 'k':
        return kTestKeys[number];
      case 'm':
        return std::array{"a", "b", "c", "7", "12", "a-member-that-is-too-long-to-be-kept-whole"}[number];
      case 'n':
        return std::to_string(number);
      case 'i':
        return std::to_string(number - 3);
      case 't':
        return std::to_string(ttl);
      case 'd':
        return std::to_string(start_ + ttl);
      case 'u':
        return std::to_string(drawn_);
      default:
        return "payload";
    }
  }

  Random random_;
  std::int64_t start_;
  std::int64_t drawn_ = 0;
  std::vector<std::string> forms_ = split(trim(kCommandForms), '\n');
};

}  // namespace ttlsim
