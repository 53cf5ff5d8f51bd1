#pragma once

#include <string>
#include <vector>

#include "kernels/kernels.h"

namespace blindfetch {

// Runs every kernel of `set` and of the portable set on the same inputs: seeded, all zero, all at
// the top of their range, and of every awkward size. Returns the cases whose bytes differ.
std::vector<std::string> differences_from_portable(const Kernels& set);
std::vector<std::string> differences_from_portable(const WideKernels& set);

}  // namespace blindfetch
