// Moving 64-bit lanes with AVX-512, with or without IFMA.
#pragma once

#include "kernels/kernels.h"
#include "kernels/x86.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

inline constexpr size_t kLanes = 8;
using Wide [[gnu::vector_size(64)]] = u64;

template <class V>
inline __m512i raw(V v) {
  return reinterpret_cast<__m512i>(v);
}
inline Wide wide(__m512i v) { return reinterpret_cast<Wide>(v); }

inline Wide load(const u64* from) { return wide(_mm512_loadu_si512(from)); }
inline Wide load(const u32* from) { return wide(_mm512_cvtepu32_epi64(load_256(from))); }

template <class V>
inline void mix(V& x, V& y, Wide first, Wide second) {
  const V old_x = x;
  x = reinterpret_cast<V>(_mm512_permutex2var_epi64(raw(old_x), raw(first), raw(y)));
  y = reinterpret_cast<V>(_mm512_permutex2var_epi64(raw(old_x), raw(second), raw(y)));
}

template <class V>
inline void zip(V& x, V& y) {
  const Wide order{0, 8, 1, 9, 2, 10, 3, 11};
  mix(x, y, order, order + 4);
}

template <class V>
inline void unzip(V& x, V& y) {
  const Wide order{0, 2, 4, 6, 8, 10, 12, 14};
  mix(x, y, order, order + 1);
}

template <size_t N>
inline Wide repeat(const u64* from) {
  if constexpr (N == 1) return Wide{} + *from;
  if constexpr (N == 2) return wide(_mm512_broadcast_i32x4(load_128(from)));
  if constexpr (N == 4) return wide(_mm512_broadcast_i64x4(load_256(from)));
  if constexpr (N == 8) return load(from);
}

}  // namespace
}  // namespace blindfetch
