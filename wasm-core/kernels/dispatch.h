#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "kernels/kernels.h"

namespace blindfetch {

// The sets that this build has and this CPU runs, slowest first.
std::vector<const Kernels*> supported_kernels();

std::vector<const WideKernels*> supported_wide_kernels();

// The sets in use: the fastest, unless capped.
const Kernels& kernels();
const WideKernels& wide_kernels();

// Uses the fastest supported set up to `isa`: portable, avx2, or avx512 with its extensions.
Status cap_kernels(std::string_view isa);

}  // namespace blindfetch
