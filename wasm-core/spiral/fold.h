#pragma once

#include "base/thread_pool.h"
#include "spiral/params.h"

namespace blindfetch::spiral {

// Halves the columns once per GSW-encoded bit, lowest first (Spiral, Figure 2, Answer, step 3).
// The chosen column ends in the place of the first.
void fold(const Params& p, std::span<const Ciphertext> gsw, std::span<Ciphertext> sums,
          ThreadPool& pool);

}  // namespace blindfetch::spiral
