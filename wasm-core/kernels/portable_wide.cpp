// The plain loops, which define what every wide kernel returns.
#include "kernels/kernels.h"
#include "kernels/scalar.h"

namespace blindfetch {
namespace {

u64 from_quotient(u64 quotient, const WidePrime& prime) {
  const auto real = [](u64 x) { return static_cast<double>(static_cast<std::int64_t>(x)); };
  return __builtin_bit_cast(u64, real(quotient) * 0x1p-52 * real(prime.q) + 0x1p52) -
         __builtin_bit_cast(u64, 0x1p52);
}

void ntt_forward(u64* x, const u64* in, const WideNttPlan& plan) {
  const WidePrime prime = plan.prime;
  for (size_t i = 0; i < plan.n; ++i) x[i] = in[i];
  for (size_t blocks = 1, half = plan.n / 2; half > 0; blocks *= 2, half /= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const u64 w = from_quotient(plan.forward[blocks + block], prime);
      u64* low = x + 2 * half * block;
      for (size_t i = 0; i < half; ++i) {
        const u64 product = multiply(low[i + half], w, prime);
        low[i + half] = reduce_once(low[i] + prime.q - product, prime);
        low[i] = reduce_once(low[i] + product, prime);
      }
    }
  }
}

void ntt_inverse(u64* x, const u64* in, const WideNttPlan& plan, u64 scale) {
  const WidePrime prime = plan.prime;
  for (size_t i = 0; i < plan.n; ++i) x[i] = multiply(in[i], from_quotient(scale, prime), prime);
  for (size_t blocks = plan.n / 2, half = 1; blocks > 0; blocks /= 2, half *= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const u64 w = from_quotient(plan.inverse[blocks + block], prime);
      u64* low = x + 2 * half * block;
      for (size_t i = 0; i < half; ++i) {
        const u64 difference = low[i] + prime.q - low[i + half];
        low[i] = reduce_once(low[i] + low[i + half], prime);
        low[i + half] = multiply(difference, w, prime);
      }
    }
  }
}

void add(u64* out, const u64* a, const u64* b, size_t n, u64 q) {
  for (size_t i = 0; i < n; ++i) out[i] = reduce_once(a[i] + b[i], WidePrime{q, 0, 0, 0});
}

void subtract(u64* out, const u64* a, const u64* b, size_t n, u64 q) {
  for (size_t i = 0; i < n; ++i) out[i] = reduce_once(a[i] + q - b[i], WidePrime{q, 0, 0, 0});
}

template <class Word>
void dot(u64* out, const u64* addend, const u64* const* x, const Word* const* y, size_t count,
         size_t n, const WidePrime& prime) {
  for (size_t i = 0; i < n; ++i) {
    u64 sum = addend != nullptr ? addend[i] : 0;
    for (size_t k = 0; k < count; ++k)
      sum = reduce_once(sum + multiply(x[k][i], y[k][i], prime), prime);
    out[i] = sum;
  }
}

void combine(u64* out, const u64* const* x, const u64* weights, size_t count, size_t n,
             const WidePrime& prime) {
  for (size_t i = 0; i < n; ++i) {
    u64 sum = 0;
    for (size_t k = 0; k < count; ++k)
      sum = reduce_once(sum + multiply(x[k][i], weights[k], prime), prime);
    out[i] = sum;
  }
}

void round_sum(u64* out, const u64* const* x, const u32* bits, size_t count, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    u64 sum = 1U << 19;
    for (size_t k = 0; k < count; ++k) sum += x[k][i] >> (bits[k] - 20);
    out[i] = sum >> 20;
  }
}

}  // namespace

const WideKernels kPortableWideKernels{"portable", ntt_forward, ntt_inverse, add,      subtract,
                                       dot<u64>,   dot<u32>,    combine,     round_sum};

}  // namespace blindfetch
