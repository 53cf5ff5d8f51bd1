// A shard is a run of entries, and packs its own sums. Its answer is those ciphertexts, unrounded.
// They add up to the table's, with the rotations' noise once for each shard.
#pragma once

#include "fastpir/params.h"
#include "scheme/split.h"

namespace blindfetch::fastpir {

inline size_t part_bytes(const Params& p) { return 2 * p.segments * kPolyBytes; }

Result<std::unique_ptr<Split>> split(const Shape& shape, const Parameters& parameters, u64 wanted);

}  // namespace blindfetch::fastpir
