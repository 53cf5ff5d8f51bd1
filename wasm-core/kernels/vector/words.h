// Plain 32-bit words: arithmetic modulo 2^32, and transposition.
#pragma once

#include "kernels/vector/arithmetic.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

inline u32 dot_words(const u32* a, const u32* b, size_t n) {
  Vec sum{};
  for (size_t i = 0; i < n; i += 16) {
    Vec part{};
#pragma GCC unroll 4
    for (size_t k = i; k < i + 16; k += kLanes) part += load(a + k) * load(b + k);
    sum += part;
  }
  u32 total = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) total += sum[lane];
  return total;
}

inline void add_scaled(u32* out, const u32* x, u32 factor, size_t n) {
  for (size_t i = 0; i < n; i += kLanes) store(out + i, load(out + i) + load(x + i) * factor);
}

// Each round of zips rotates the bits of every element's position by one.
[[gnu::always_inline]] inline void load_transposed(Vec (&v)[kLanes], const u32* from,
                                                   size_t stride) {
#pragma GCC unroll 16
  for (size_t row = 0; row < kLanes; ++row) v[row] = load(from + row * stride);
#pragma GCC unroll 4
  for (size_t gap = kLanes / 2; gap > 0; gap /= 2) {
#pragma GCC unroll 16
    for (size_t row = 0; row < kLanes; ++row) {
      if ((row & gap) == 0) zip(v[row], v[row + gap]);
    }
  }
}

inline void transpose(u32* matrix, size_t n, size_t stride, size_t stripe) {
  for (size_t column = 16 * stripe; column < n; column += kLanes) {
    for (size_t row = 16 * stripe; row < 16 * stripe + 16 && row <= column; row += kLanes) {
      u32* above = matrix + row * stride + column;
      u32* below = matrix + column * stride + row;
      Vec first[kLanes];
      Vec second[kLanes];
      load_transposed(first, above, stride);
      load_transposed(second, below, stride);
      for (size_t i = 0; i < kLanes; ++i) {
        store(below + i * stride, first[i]);
        store(above + i * stride, second[i]);
      }
    }
  }
}

}  // namespace
}  // namespace blindfetch
