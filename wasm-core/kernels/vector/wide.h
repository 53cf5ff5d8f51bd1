// The one body of the wide kernels. The file that includes it has defined kLanes, Wide (u64
// lanes), load and WideField. Beside what ntt.h asks for, that field has
//   Sum; start(residues); add_product(sum, a, b); finish(sum): products of two variables.
#pragma once

#include "kernels/vector/ntt.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

inline void store(u64* to, Wide v) { __builtin_memcpy(to, &v, sizeof v); }

// (-q, q) to [0, q).
inline Wide lift(Wide x, u64 q) { return x + ((Wide{} - (x >> 63)) & q); }

inline void ntt_forward(u64* out, const u64* in, const WideNttPlan& plan) {
  Transform<WideField>::forward(out, in, plan.n, WideField(plan.prime, plan.forward));
}

inline void ntt_inverse(u64* out, const u64* in, const WideNttPlan& plan, u64 scale) {
  Transform<WideField>::inverse(out, in, plan.n, WideField(plan.prime, plan.inverse, scale));
}

inline void add(u64* out, const u64* a, const u64* b, size_t n, u64 q) {
  for (size_t i = 0; i < n; i += kLanes) store(out + i, lift(load(a + i) + load(b + i) - q, q));
}

inline void subtract(u64* out, const u64* a, const u64* b, size_t n, u64 q) {
  for (size_t i = 0; i < n; i += kLanes) store(out + i, lift(load(a + i) - load(b + i), q));
}

// Two vectors at a time, to hide latency. `y(k, i)` is the k-th factor at slot i.
template <class Y>
[[gnu::always_inline]] inline void sum_products(u64* out, const u64* addend, const u64* const* x,
                                                Y y, size_t count, size_t n,
                                                const WidePrime& prime) {
  const WideField f(prime);
  for (size_t i = 0; i < n; i += 2 * kLanes) {
    auto first = f.start(addend != nullptr ? load(addend + i) : Wide{});
    auto second = f.start(addend != nullptr ? load(addend + i + kLanes) : Wide{});
    for (size_t k = 0; k < count; ++k) {
      f.add_product(first, load(x[k] + i), y(k, i));
      f.add_product(second, load(x[k] + i + kLanes), y(k, i + kLanes));
    }
    store(out + i, f.finish(first));
    store(out + i + kLanes, f.finish(second));
  }
}

template <class Word>
inline void dot(u64* out, const u64* addend, const u64* const* x, const Word* const* y,
                size_t count, size_t n, const WidePrime& prime) {
  sum_products(
      out, addend, x, [y](size_t k, size_t i) { return load(y[k] + i); }, count, n, prime);
}

inline void combine(u64* out, const u64* const* x, const u64* weights, size_t count, size_t n,
                    const WidePrime& prime) {
  sum_products(
      out, nullptr, x, [weights](size_t k, size_t) { return Wide{} + weights[k]; }, count, n,
      prime);
}

inline void round_sum(u64* out, const u64* const* x, const u32* bits, size_t count, size_t n) {
  for (size_t i = 0; i < n; i += kLanes) {
    Wide sum = Wide{} + (1U << 19);
    for (size_t k = 0; k < count; ++k) sum += load(x[k] + i) >> (bits[k] - 20);
    store(out + i, sum >> 20);
  }
}

constexpr WideKernels wide_vector_kernels(const char* name) {
  return {name, ntt_forward, ntt_inverse, add, subtract, dot<u64>, dot<u32>, combine, round_sum};
}

}  // namespace
}  // namespace blindfetch
