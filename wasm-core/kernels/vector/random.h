// Random words, and Gaussian samples from them, a block or a sample to each lane.
#pragma once

#include "kernels/vector/arithmetic.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

[[gnu::always_inline]] inline void quarter_round(Vec& a, Vec& b, Vec& c, Vec& d) {
  d = rotate<16>(d ^ (a += b));
  b = rotate<12>(b ^ (c += d));
  d = rotate<8>(d ^ (a += b));
  b = rotate<7>(b ^ (c += d));
}

inline void chacha20(u32* out, const u32* state) {
  static constexpr u32 kBlocks[kStreamBlocks] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
  for (size_t block = 0; block < kStreamBlocks; block += kLanes) {
    Vec x[16];
#pragma GCC unroll 16
    for (size_t w = 0; w < 16; ++w) x[w] = splat(state[w]);
    x[12] += load(kBlocks + block);
    for (int round = 0; round < 10; ++round) {
      quarter_round(x[0], x[4], x[8], x[12]);
      quarter_round(x[1], x[5], x[9], x[13]);
      quarter_round(x[2], x[6], x[10], x[14]);
      quarter_round(x[3], x[7], x[11], x[15]);
      quarter_round(x[0], x[5], x[10], x[15]);
      quarter_round(x[1], x[6], x[11], x[12]);
      quarter_round(x[2], x[7], x[8], x[13]);
      quarter_round(x[3], x[4], x[9], x[14]);
    }
    x[12] += load(kBlocks + block);
#pragma GCC unroll 16
    for (size_t w = 0; w < 16; ++w) store(out + w * kStreamBlocks + block, x[w] + state[w]);
  }
}

inline void gaussian(i32* out, const u32* high, const u32* low, size_t n,
                     const Threshold* thresholds, size_t count) {
  constexpr size_t kVectors = 16 / kLanes;
  for (size_t i = 0; i < n; i += 16) {
    Signed top[kVectors];
    Signed bottom[kVectors];
    Signed negated[kVectors] = {};  // A comparison gives -1 where it holds.
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      top[v] = reinterpret_cast<Signed>(load(high + i + v * kLanes) >> 1);
      bottom[v] = reinterpret_cast<Signed>(load(low + i + v * kLanes) >> 1);
    }
    for (size_t k = 0; k < count; ++k) {
      const Threshold threshold = thresholds[k];
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectors; ++v) {
        negated[v] += top[v] > (bottom[v] > threshold.low) + threshold.high;
      }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      const Vec positive = (load(low + i + v * kLanes) & 1) - 1;
      store(out + i + v * kLanes, (reinterpret_cast<Vec>(negated[v]) ^ positive) - positive);
    }
  }
}

}  // namespace
}  // namespace blindfetch
