// Bytes times words through 16-bit multiplications. The file that includes this has defined kLanes,
// Vec (u32 lanes), Shorts (16-bit signed lanes) and multiply_pairs, which multiplies Shorts and
// adds neighbouring products.
#pragma once

#include "kernels/kernels.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

inline constexpr size_t kPrefetchQuads = 24;

// A word is a signed low half plus 2^16 times a high half. Four rows become: the low halves of rows
// 0 and 2, those of rows 1 and 3, and then the high halves likewise.
inline void spread(u32* out, const u32* vector, size_t n) {
  for (size_t i = 0; i < n; i += 4) {
    for (size_t odd = 0; odd < 2; ++odd) {
      const u32 first = vector[i + odd];
      const u32 second = vector[i + odd + 2];
      out[i + odd] = (first & 0xffff) | second << 16;
      out[i + odd + 2] = (first + 0x8000) >> 16 | ((second + 0x8000) & 0xffff0000);
    }
  }
}

// As many tiles at a time as the registers hold.
inline void multiply(u32* const* sums, const u32* const* tiles, size_t quads, const u32* vector) {
  constexpr size_t kParts = kTileColumns / kLanes;
  for (size_t first = 0; first < kByteStreams; first += kByteStreams / kParts) {
    Vec low[kByteStreams] = {};
    Vec high[kByteStreams] = {};
    for (size_t quad = 0; quad < quads; ++quad) {
      const auto factor = [&](size_t i) {
        return reinterpret_cast<Shorts>(Vec{} + vector[4 * quad + i]);
      };
#pragma GCC unroll 4
      for (size_t v = 0; v < kByteStreams; ++v) {
        const u32* at = tiles[first + v / kParts] + quad * kTileColumns + v % kParts * kLanes;
        if (v % kParts == 0) __builtin_prefetch(at + kPrefetchQuads * kTileColumns);
        Shorts bytes;
        __builtin_memcpy(&bytes, at, sizeof bytes);
        const Shorts even = reinterpret_cast<Shorts>(reinterpret_cast<Vec>(bytes) << 8) >> 8;
        const Shorts odd = bytes >> 8;
        low[v] += multiply_pairs(even, factor(0)) + multiply_pairs(odd, factor(1));
        high[v] += multiply_pairs(even, factor(2)) + multiply_pairs(odd, factor(3));
      }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < kByteStreams; ++v) {
      u32* at = sums[first + v / kParts] + v % kParts * kLanes;
      Vec sum;
      __builtin_memcpy(&sum, at, sizeof sum);
      sum += low[v] + (high[v] << 16);
      __builtin_memcpy(at, &sum, sizeof sum);
    }
  }
}

}  // namespace
}  // namespace blindfetch
