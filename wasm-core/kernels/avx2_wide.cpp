// Wide residues with AVX2 and FMA.
#include "kernels/kernels.h"
#include "kernels/x86.h"

namespace blindfetch {
namespace {

constexpr size_t kLanes = 4;
using Wide [[gnu::vector_size(32)]] = u64;
using Real [[gnu::vector_size(32)]] = double;

Wide wide(__m256i v) { return reinterpret_cast<Wide>(v); }

Wide load(const u64* from) { return wide(load_256(from)); }
Wide load(const u32* from) { return wide(_mm256_cvtepu32_epi64(load_128(from))); }

Real fused(Real a, Real b, Real c) { return _mm256_fmadd_pd(a, b, c); }

void zip(Real& x, Real& y) {
  const Real even = _mm256_unpacklo_pd(x, y);
  const Real odd = _mm256_unpackhi_pd(x, y);
  x = _mm256_permute2f128_pd(even, odd, 0x20);
  y = _mm256_permute2f128_pd(even, odd, 0x31);
}

void unzip(Real& x, Real& y) {
  const Real low = _mm256_permute2f128_pd(x, y, 0x20);
  const Real high = _mm256_permute2f128_pd(x, y, 0x31);
  x = _mm256_unpacklo_pd(low, high);
  y = _mm256_unpackhi_pd(low, high);
}

template <size_t N>
Wide repeat(const u64* from) {
  if constexpr (N == 1) return Wide{} + *from;
  if constexpr (N == 2) return wide(_mm256_broadcastsi128_si256(load_128(from)));
  if constexpr (N == 4) return load(from);
}

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/float_field.h"
#include "kernels/vector/wide.h"

constinit const blindfetch::WideKernels blindfetch::kAvx2WideKernels = wide_vector_kernels("avx2");
