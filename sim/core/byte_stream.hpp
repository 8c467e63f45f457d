#pragma once

#include <memory>
#include <vector>

#include "core/file.hpp"

namespace ttlsim {

class Decompressor;

/// The bytes of a plain, gzip or zstd file or pipe, through a window that slides forward.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  const std::string& name() const { return file_.name(); }
  /// What has been read and not yet consumed. It is valid until `read_more`.
  std::string_view window() const { return {buffer_.data() + start_, end_ - start_}; }
  void consume(std::size_t bytes) {
    start_ += bytes;
    offset_ += bytes;
  }
  /// Widens the window by up to 64 KiB. False at the end; a compressed file that is cut short or corrupt is
  /// refused.
  bool read_more();

  /// Of the window's start, in uncompressed bytes.
  std::size_t offset() const { return offset_; }
  /// The share of the file that has been read; negative for a pipe.
  double progress() const;

 private:
  std::size_t read_file(std::span<char> into);
  std::size_t decompress(std::span<char> into);

  File file_;
  std::size_t file_size_ = 0;
  std::size_t file_offset_ = 0;
  std::unique_ptr<Decompressor> decompressor_;
  std::vector<char> packed_;
  std::span<char> packed_left_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t offset_ = 0;
};

}  // namespace ttlsim
