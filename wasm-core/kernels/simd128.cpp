// WebAssembly SIMD128. A Pair is the low two lanes, then the high two.
#include <wasm_simd128.h>

#include "kernels/kernels.h"

namespace blindfetch {
namespace {

constexpr size_t kLanes = 4;
using Vec [[gnu::vector_size(16)]] = u32;
using Signed [[gnu::vector_size(16)]] = i32;
using Wide [[gnu::vector_size(16)]] = u64;
struct Pair {
  Wide first;
  Wide second;
};

template <class V>
v128_t raw(V v) {
  return reinterpret_cast<v128_t>(v);
}
Vec vec(v128_t v) { return reinterpret_cast<Vec>(v); }
Wide wide(v128_t v) { return reinterpret_cast<Wide>(v); }

Pair widen(Vec v) {
  return {wide(wasm_u64x2_extend_low_u32x4(raw(v))), wide(wasm_u64x2_extend_high_u32x4(raw(v)))};
}

Pair wide_product(Vec a, Vec b) {
  return {wide(wasm_u64x2_extmul_low_u32x4(raw(a), raw(b))),
          wide(wasm_u64x2_extmul_high_u32x4(raw(a), raw(b)))};
}

Vec low_words(Pair x) { return vec(wasm_i32x4_shuffle(raw(x.first), raw(x.second), 0, 2, 4, 6)); }

Vec high_words(Pair x) { return vec(wasm_i32x4_shuffle(raw(x.first), raw(x.second), 1, 3, 5, 7)); }

Vec minimum(Vec a, Vec b) { return vec(wasm_u32x4_min(raw(a), raw(b))); }

void zip(Vec& x, Vec& y) {
  const Vec low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
  y = __builtin_shufflevector(x, y, 2, 6, 3, 7);
  x = low;
}

void unzip(Vec& x, Vec& y) {
  const Vec even = __builtin_shufflevector(x, y, 0, 2, 4, 6);
  y = __builtin_shufflevector(x, y, 1, 3, 5, 7);
  x = even;
}

template <size_t N>
Vec repeat(const u32* from) {
  if constexpr (N == 1) return vec(wasm_v128_load32_splat(from));
  if constexpr (N == 2) return vec(wasm_v128_load64_splat(from));
  if constexpr (N == 4) return vec(wasm_v128_load(from));
}

Vec pick(const u32* in, const u32* source) {
  return Vec{in[source[0]], in[source[1]], in[source[2]], in[source[3]]};
}

template <int N>
Vec rotate(Vec v) {
  if constexpr (N == 16) return vec(wasm_i16x8_shuffle(raw(v), raw(v), 1, 0, 3, 2, 5, 4, 7, 6));
  return v << N | v >> (32 - N);
}

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/all.h"

constinit const blindfetch::Kernels blindfetch::kSimd128Kernels = vector_kernels("simd128");
