#pragma once

#include "spiral/database.h"

namespace blindfetch::spiral {

// Scans the first dimension, and halves the columns once per GSW-encoded bit, lowest first (Spiral,
// Figure 2, Answer, steps 2 and 3). The chosen column ends in the place of the first.
void scan_and_fold(const Params& p, const Database& database, std::span<const TilePair> query,
                   std::span<const Ciphertext> gsw, std::span<Ciphertext> sums, ThreadPool& pool);

}  // namespace blindfetch::spiral
