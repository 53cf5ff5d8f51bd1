// AVX2. A Pair is the even lanes, then the odd ones.
#include "kernels/kernels.h"
#include "kernels/x86.h"

namespace blindfetch {
namespace {

constexpr size_t kLanes = 8;
using Vec [[gnu::vector_size(32)]] = u32;
using Signed [[gnu::vector_size(32)]] = i32;
using Wide [[gnu::vector_size(32)]] = u64;
struct Pair {
  Wide first;
  Wide second;
};

template <class V>
__m256i raw(V v) {
  return reinterpret_cast<__m256i>(v);
}
Vec vec(__m256i v) { return reinterpret_cast<Vec>(v); }
Wide wide(__m256i v) { return reinterpret_cast<Wide>(v); }

template <class V>
__m256i odd_lanes(V v) {
  return _mm256_shuffle_epi32(raw(v), 0xf5);
}

Pair widen(Vec v) { return {wide(raw(v)) & 0xffffffff, wide(raw(v)) >> 32}; }

Pair wide_product(Vec a, Vec b) {
  return {wide(_mm256_mul_epu32(raw(a), raw(b))),
          wide(_mm256_mul_epu32(odd_lanes(a), odd_lanes(b)))};
}

Vec low_words(Pair x) { return vec(_mm256_blend_epi32(raw(x.first), raw(x.second << 32), 0xaa)); }

Vec high_words(Pair x) { return vec(_mm256_blend_epi32(odd_lanes(x.first), raw(x.second), 0xaa)); }

Vec minimum(Vec a, Vec b) { return vec(_mm256_min_epu32(raw(a), raw(b))); }

void zip(Vec& x, Vec& y) {
  const __m256i low = _mm256_unpacklo_epi32(raw(x), raw(y));
  const __m256i high = _mm256_unpackhi_epi32(raw(x), raw(y));
  x = vec(_mm256_permute2x128_si256(low, high, 0x20));
  y = vec(_mm256_permute2x128_si256(low, high, 0x31));
}

void unzip(Vec& x, Vec& y) {
  const __m256 low = _mm256_castsi256_ps(_mm256_permute2x128_si256(raw(x), raw(y), 0x20));
  const __m256 high = _mm256_castsi256_ps(_mm256_permute2x128_si256(raw(x), raw(y), 0x31));
  x = vec(_mm256_castps_si256(_mm256_shuffle_ps(low, high, 0x88)));
  y = vec(_mm256_castps_si256(_mm256_shuffle_ps(low, high, 0xdd)));
}

template <size_t N>
Vec repeat(const u32* from) {
  if constexpr (N == 1) return Vec{} + *from;
  if constexpr (N == 2) return vec(_mm256_broadcastq_epi64(load_64(from)));
  if constexpr (N == 4) return vec(_mm256_broadcastsi128_si256(load_128(from)));
  if constexpr (N == 8) return vec(load_256(from));
}

Vec pick(const u32* in, const u32* source) {
  return vec(_mm256_permutevar8x32_epi32(load_256(in + (*source & ~7U)), load_256(source)));
}

template <int N>
Vec rotate(Vec v) {
  if constexpr (N % 8 == 0) {
    constexpr u32 kBytes = 0x03020100U << N | 0x03020100U >> (32 - N);
    return vec(_mm256_shuffle_epi8(raw(v), raw(Vec{0, 1, 2, 3, 0, 1, 2, 3} * 0x04040404 + kBytes)));
  }
  return v << N | v >> (32 - N);
}

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/all.h"

constinit const blindfetch::Kernels blindfetch::kAvx2Kernels = vector_kernels("avx2");
