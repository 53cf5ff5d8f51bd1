// Wide residues with AVX-512 where it has no IFMA.
#include "kernels/avx512_lanes.h"

namespace blindfetch {
namespace {

using Real [[gnu::vector_size(64)]] = double;

Real fused(Real a, Real b, Real c) { return _mm512_fmadd_pd(a, b, c); }

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/float_field.h"
#include "kernels/vector/wide.h"

constinit const blindfetch::WideKernels blindfetch::kAvx512WideKernels =
    wide_vector_kernels("avx512");
