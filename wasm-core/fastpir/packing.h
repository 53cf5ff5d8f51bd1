// RotateAndCombine, of FastPIR's Section 2.4.3.
#pragma once

#include "base/thread_pool.h"
#include "fastpir/params.h"

namespace blindfetch::fastpir {

// `sums` starts a segment. Each segment's first sum becomes the total of its sums, with the j-th
// rotated by j slots; a tree does that with one rotation, by a power of two, for each of the
// others.
void pack_segments(const Params& p, std::span<const Ciphertext> keys, std::span<Ciphertext> sums,
                   ThreadPool& pool);

}  // namespace blindfetch::fastpir
