#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "kernels/kernels.h"

namespace blindfetch {

// The sets that this build has and this CPU runs, slowest first.
std::vector<const Kernels*> supported_kernels();

std::vector<const WideKernels*> supported_wide_kernels();
std::vector<const ByteKernels*> supported_byte_kernels();

// The sets in use: the fastest, unless capped.
const Kernels& kernels();
const WideKernels& wide_kernels();
const ByteKernels& byte_kernels();

// Uses the fastest supported sets up to `isa`: portable, avx2, avx512-plain (without VNNI and IFMA)
// or avx512.
Status cap_kernels(std::string_view isa);

}  // namespace blindfetch
