// Modular arithmetic on single words, free of branches and divisions. Not for the files that are
// compiled with another instruction set's flags.
#pragma once

#include "kernels/kernels.h"

namespace blindfetch {

// [0, 2 * bound) to [0, bound), for bound <= 2^31.
inline u32 reduce_once(u32 x, u32 bound) {
  const u32 less = x - bound;
  return less + (bound & static_cast<u32>(static_cast<i32>(less) >> 31));
}

// x * w mod q, for any x.
inline u32 multiply(u32 x, Factor w, u32 q) {
  const auto estimate = static_cast<u32>(u64{x} * w.quotient >> 32);
  return reduce_once(x * w.value - estimate * q, q);
}

inline u32 reduce(u64 x, const Prime& prime) {
  const u32 high = multiply(static_cast<u32>(x >> 32), prime.two_32, prime.q);
  return reduce_once(high + multiply(static_cast<u32>(x), prime.one, prime.q), prime.q);
}

// a * b mod q, for a product below 2^48 * q. The quotient's estimate is
// less than one from the truth, and the remainder is exact modulo 2^64.
inline u64 multiply(u64 a, u64 b, const WidePrime& prime) {
  const auto real = [](u64 x) { return static_cast<double>(static_cast<std::int64_t>(x)); };
  const auto lift = [&](u64 x) { return x + (prime.q & (0 - (x >> 63))); };
  constexpr double kWhole = 0x1p52;  // Adding it leaves the rounded value in the low bits.
  const u64 estimate = __builtin_bit_cast(u64, real(a) * real(b) * prime.reciprocal + kWhole) -
                       __builtin_bit_cast(u64, kWhole);
  return lift(a * b - estimate * prime.q);
}

// [0, 2q) to [0, q).
inline u64 reduce_once(u64 x, const WidePrime& prime) {
  const u64 less = x - prime.q;
  return less + (prime.q & (0 - (less >> 63)));
}

// The x in [0, q0 * q1) with the given residues, for q0 < q1.
inline u64 compose(u32 r0, u32 r1, u32 q0, u32 q1, Factor q0_inverse) {
  return r0 + u64{q0} * multiply(r1 + q1 - r0, q0_inverse, q1);
}

}  // namespace blindfetch
