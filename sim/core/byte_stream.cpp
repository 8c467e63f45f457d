#include "core/byte_stream.hpp"

#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace ttlsim {

/// zlib or libzstd, called directly so that we can tell a file that ends from one that was cut short.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Moves both spans past what it used. Returns what is wrong with the data, or null.
  virtual const char* step(std::span<char>& in, std::span<char>& out) = 0;
  bool between_frames = false;
};

namespace {

constexpr std::size_t kChunk = std::size_t{64} << 10;

class Gzip final : public Decompressor {
 public:
  Gzip() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc{};
  }
  ~Gzip() override { inflateEnd(&stream_); }

  const char* step(std::span<char>& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    between_frames = status == Z_STREAM_END;
    if (between_frames) inflateReset(&stream_);
    if (status >= Z_OK || status == Z_BUF_ERROR) return nullptr;
    return stream_.msg != nullptr ? stream_.msg : zError(status);
  }

 private:
  z_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  /// The library's default refuses the windows of `zstd --long=28` and up.
  Zstd() {
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  const char* step(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    between_frames = status == 0;
    return ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

ByteStream::ByteStream(const std::string& path) : file_{File::input(path)}, buffer_(kChunk) {
  struct stat status{};
  if (fstat(file_.descriptor(), &status) == 0) file_size_ = static_cast<std::size_t>(status.st_size);
  end_ = read_file(buffer_);
  if (window().starts_with("\x1f\x8b\x08")) decompressor_ = std::make_unique<Gzip>();
  if (window().starts_with("\x28\xb5\x2f\xfd") || window().starts_with("\x50\x2a\x4d\x18")) {
    decompressor_ = std::make_unique<Zstd>();
  }
  if (!decompressor_) return;
  packed_ = buffer_;
  packed_left_ = std::span{packed_}.first(std::exchange(end_, 0));
  read_more();
}

ByteStream::~ByteStream() = default;

double ByteStream::progress() const {
  return file_size_ > 0 ? static_cast<double>(file_offset_) / static_cast<double>(file_size_) : -1;
}

std::size_t ByteStream::read_file(std::span<char> into) {
  const std::size_t count = file_.read(into);
  file_offset_ += count;
  return count;
}

bool ByteStream::read_more() {
  if (start_ > 0) std::memmove(buffer_.data(), window().data(), window().size());
  end_ -= std::exchange(start_, 0);
  if (buffer_.size() < end_ + kChunk) buffer_.resize(end_ + kChunk);
  const std::span<char> room = std::span{buffer_}.subspan(end_, kChunk);
  const std::size_t count = decompressor_ ? decompress(room) : read_file(room);
  end_ += count;
  return count > 0;
}

std::size_t ByteStream::decompress(std::span<char> into) {
  std::span<char> room = into;
  while (!room.empty()) {
    if (packed_left_.empty()) packed_left_ = std::span{packed_}.first(read_file(packed_));
    const bool at_end = packed_left_.empty();
    if (at_end && decompressor_->between_frames) break;
    // Tapes and `dd` pad a file with zeros, and no frame starts with one.
    if (decompressor_->between_frames && packed_left_.front() == 0) {
      packed_left_ = packed_left_.subspan(1);
      continue;
    }
    const std::size_t before = room.size();
    if (const char* problem = decompressor_->step(packed_left_, room)) {
      refuse("{}: the compressed data is corrupt near byte offset {}: {}; fetch or compress the file again",
             name(), file_offset_ - packed_left_.size(), problem);
    }
    if (at_end && room.size() == before && !decompressor_->between_frames) {
      refuse("{}: the compressed data is truncated at byte offset {}; fetch or compress the file again",
             name(), file_offset_);
    }
  }
  return into.size() - room.size();
}

}  // namespace ttlsim
