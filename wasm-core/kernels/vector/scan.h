// The passes over the whole table, which run at the speed of memory.
#pragma once

#include "kernels/vector/arithmetic.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

// Runs of the table that are read side by side. One run leaves much of the memory's speed unused.
inline constexpr size_t kScanStreams = kLanes == 16 ? 4 : 2;
inline constexpr size_t kPrefetchWords = 512;

// One column in each of S runs, which lie `run` columns apart.
template <size_t S>
inline void scan_columns(u32* sums, const u32* table, const u32* query, size_t groups, size_t run,
                         const Reducer& reduce) {
  constexpr size_t kPasses = kTileSlots / kLanes;
  const size_t run_words = run * groups * kGroupWords;
  // A narrow vector takes several passes over a column. The prefetch moves evenly through them.
  const u32* ahead = table + kPrefetchWords + (kPasses > 1 ? groups * kGroupWords : 0);
  for (size_t lane = 0; lane < kTileSlots; lane += kLanes) {
    Pair mask[S];
    Pair body[S];
#pragma GCC unroll 8
    for (size_t s = 0; s < S; ++s) {
      mask[s] = widen(load(sums + s * run * 2 * kTileSlots + lane));
      body[s] = widen(load(sums + s * run * 2 * kTileSlots + kTileSlots + lane));
    }
    const u32* words = table + lane;
    const u32* factors = query + lane;
    for (size_t group = 0; group < groups; ++group) {
      Vec eighth[S] = {};
#pragma GCC unroll 1
      for (size_t entry = 0; entry < 7; ++entry) {
        const Vec a = load(factors);
        const Vec b = load(factors + kTileSlots);
#pragma GCC unroll 8
        for (size_t s = 0; s < S; ++s) {
          __builtin_prefetch(ahead + s * run_words);
          const Vec word = load(words + s * run_words);
          const Vec residue = word & 0x0fffffff;
          eighth[s] = eighth[s] >> 4 | (word & 0xf0000000);
          accumulate(mask[s], wide_product(residue, a));
          accumulate(body[s], wide_product(residue, b));
        }
        words += kTileSlots;
        ahead += kLanes;
        factors += 2 * kTileSlots;
      }
#pragma GCC unroll 8
      for (size_t s = 0; s < S; ++s) {
        accumulate(mask[s], wide_product(eighth[s] >> 4, load(factors)));
        accumulate(body[s], wide_product(eighth[s] >> 4, load(factors + kTileSlots)));
      }
      factors += 2 * kTileSlots;
    }
#pragma GCC unroll 8
    for (size_t s = 0; s < S; ++s) {
      store(sums + s * run * 2 * kTileSlots + lane, reduce(mask[s]));
      store(sums + s * run * 2 * kTileSlots + kTileSlots + lane, reduce(body[s]));
    }
  }
}

inline void scan(u32* sums, const u32* table, const u32* query, size_t groups, size_t columns,
                 const Prime& prime) {
  const Reducer reduce(prime);
  const size_t run = columns / kScanStreams;
  const size_t column_words = groups * kGroupWords;
  for (size_t c = 0; c < run; ++c) {
    scan_columns<kScanStreams>(sums + c * 2 * kTileSlots, table + c * column_words, query, groups,
                               run, reduce);
  }
  for (size_t c = run * kScanStreams; c < columns; ++c) {
    scan_columns<1>(sums + c * 2 * kTileSlots, table + c * column_words, query, groups, 0, reduce);
  }
}

inline u32 read(const u32* data, size_t n, size_t streams) {
  const size_t run = n / streams;
  Vec sum{};
  for (size_t at = 0; at < run; at += 64) {
    for (size_t stream = 0; stream < streams; ++stream) {
      Vec part{};
#pragma GCC unroll 16
      for (size_t i = 0; i < 64; i += kLanes) part ^= load(data + stream * run + at + i);
      sum ^= part;
    }
  }
  u32 total = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) total ^= sum[lane];
  return total;
}

}  // namespace
}  // namespace blindfetch
