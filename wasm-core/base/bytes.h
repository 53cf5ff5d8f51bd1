// Byte strings, and fixed-width integers packed into them, least significant bit first.
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace blindfetch {

static_assert(std::endian::native == std::endian::little);

using std::size_t;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

using Bytes = std::vector<u8>;
using ByteView = std::span<const u8>;

template <class T>
constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <class T>
constexpr T round_up(T a, T unit) {
  return ceil_div(a, unit) * unit;
}

template <class T>
ByteView bytes_of(const T* data, size_t count) {
  return {reinterpret_cast<const u8*>(data), count * sizeof(T)};
}

inline std::vector<u32> words_of(ByteView bytes) {
  std::vector<u32> words(bytes.size() / sizeof(u32));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(u32));
  return words;
}

inline void append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }

constexpr u64 low_mask(unsigned bits) { return (u64{1} << bits) - 1; }

constexpr double power_of_two(unsigned bits) { return static_cast<double>(u64{1} << bits); }

constexpr u32 ceil_log2(u64 x) { return 64 - static_cast<u32>(std::countl_zero(x - 1)); }

// Writes `value(i)` for each i < count. Values are below 2^bits, bits <= 56, and count * bits is a
// multiple of 64. Returns the end of what it wrote.
template <class Source>
u8* pack_bits(u8* out, size_t count, unsigned bits, Source value) {
  assert(bits <= 56 && count * bits % 64 == 0);
  u64 pending = 0;
  unsigned used = 0;
  for (size_t i = 0; i < count; ++i) {
    const u64 next = value(i);
    pending |= next << used;
    used += bits;
    if (used >= 64) {
      std::memcpy(out, &pending, 8);
      out += 8;
      used -= 64;
      pending = next >> (bits - used);
    }
  }
  return out;
}

// The inverse of pack_bits: calls `take(i, value)` for each i < count.
template <class Sink>
const u8* unpack_bits(const u8* in, size_t count, unsigned bits, Sink take) {
  assert(bits <= 56 && count * bits % 64 == 0);
  const size_t last_word = count * bits / 8 - 8;
  for (size_t i = 0, bit = 0; i < count; ++i, bit += bits) {
    const size_t byte = bit / 8 < last_word ? bit / 8 : last_word;
    u64 word = 0;
    std::memcpy(&word, in + byte, 8);
    take(i, (word >> (bit - byte * 8)) & low_mask(bits));
  }
  return in + last_word + 8;
}

}  // namespace blindfetch
