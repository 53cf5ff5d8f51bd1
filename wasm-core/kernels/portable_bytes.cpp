// The plain loop, which defines what every byte kernel returns.
#include "kernels/kernels.h"

namespace blindfetch {
namespace {

void spread(u32* out, const u32* vector, size_t n) {
  for (size_t i = 0; i < n; ++i) out[i] = vector[i];
}

void multiply(u32* const* sums, const u32* const* tiles, size_t quads, const u32* vector) {
  for (size_t s = 0; s < kByteStreams; ++s) {
    u32 totals[kTileColumns] = {};
    for (size_t row = 0; row < 4 * quads; ++row) {
      const u32* words = tiles[s] + row / 4 * kTileColumns;
      for (size_t column = 0; column < kTileColumns; ++column) {
        const i32 byte = static_cast<i32>(words[column] << (24 - 8 * (row % 4))) >> 24;
        totals[column] += static_cast<u32>(byte) * vector[row];
      }
    }
    for (size_t column = 0; column < kTileColumns; ++column) sums[s][column] += totals[column];
  }
}

}  // namespace

const ByteKernels kPortableByteKernels{"portable", spread, multiply};

}  // namespace blindfetch
