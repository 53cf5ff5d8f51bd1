// AVX-512 F, DQ, BW and VL: Skylake and later. A Pair is the even lanes, then the odd ones.
#include "kernels/kernels.h"
#include "kernels/x86.h"

namespace blindfetch {
namespace {

constexpr size_t kLanes = 16;
using Vec [[gnu::vector_size(64)]] = u32;
using Signed [[gnu::vector_size(64)]] = i32;
using Wide [[gnu::vector_size(64)]] = u64;
struct Pair {
  Wide first;
  Wide second;
};

template <class V>
__m512i raw(V v) {
  return reinterpret_cast<__m512i>(v);
}
Vec vec(__m512i v) { return reinterpret_cast<Vec>(v); }
Wide wide(__m512i v) { return reinterpret_cast<Wide>(v); }
__m512i odd_lanes(Vec v) { return _mm512_shuffle_epi32(raw(v), _MM_PERM_DDBB); }

Pair widen(Vec v) { return {wide(raw(v)) & 0xffffffff, wide(raw(v)) >> 32}; }

Pair wide_product(Vec a, Vec b) {
  return {wide(_mm512_mul_epu32(raw(a), raw(b))),
          wide(_mm512_mul_epu32(odd_lanes(a), odd_lanes(b)))};
}

Vec low_words(Pair x) {
  return vec(_mm512_mask_shuffle_epi32(raw(x.first), 0xaaaa, raw(x.second), _MM_PERM_CCAA));
}

Vec high_words(Pair x) {
  return vec(_mm512_mask_shuffle_epi32(raw(x.second), 0x5555, raw(x.first), _MM_PERM_DDBB));
}

Vec minimum(Vec a, Vec b) { return vec(_mm512_min_epu32(raw(a), raw(b))); }

void mix(Vec& x, Vec& y, Vec first, Vec second) {
  const Vec old_x = x;
  x = vec(_mm512_permutex2var_epi32(raw(old_x), raw(first), raw(y)));
  y = vec(_mm512_permutex2var_epi32(raw(old_x), raw(second), raw(y)));
}

void zip(Vec& x, Vec& y) {
  const Vec order{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  mix(x, y, order, order + 8);
}

void unzip(Vec& x, Vec& y) {
  const Vec order{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
  mix(x, y, order, order + 1);
}

template <size_t N>
Vec repeat(const u32* from) {
  if constexpr (N == 1) return Vec{} + *from;
  if constexpr (N == 2) return vec(_mm512_broadcastq_epi64(load_64(from)));
  if constexpr (N == 4) return vec(_mm512_broadcast_i32x4(load_128(from)));
  if constexpr (N == 8) return vec(_mm512_broadcast_i64x4(load_256(from)));
  if constexpr (N == 16) return vec(_mm512_loadu_si512(from));
}

Vec pick(const u32* in, const u32* source) {
  return vec(_mm512_permutexvar_epi32(_mm512_loadu_si512(source),
                                      _mm512_loadu_si512(in + (*source & ~15U))));
}

template <int N>
Vec rotate(Vec v) {
  return vec(_mm512_rol_epi32(raw(v), N));
}

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/all.h"

constinit const blindfetch::Kernels blindfetch::kAvx512Kernels = vector_kernels("avx512");
