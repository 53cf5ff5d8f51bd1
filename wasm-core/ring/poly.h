// The ring Z_q[X] / (X^2048 + 1), with q = q0 * q1 just under 2^55. A polynomial is its residues
// modulo each prime, and its form is part of its type.
#pragma once

#include <array>

#include "base/bytes.h"
#include "kernels/dispatch.h"
#include "kernels/scalar.h"
#include "ring/modular.h"

namespace blindfetch {

constexpr size_t kDegree = 2048;
constexpr std::array<Prime, 2> kPrimes{make_prime(132120577), make_prime(268369921)};
constexpr u64 kModulus = u64{kPrimes[0].q} * kPrimes[1].q;
constexpr unsigned kModulusBits = 55;
constexpr Factor kFirstPrimeInverse =
    make_factor(inverse_mod(kPrimes[0].q, kPrimes[1].q), kPrimes[1].q);

const NttPlan& ntt_plan(size_t prime);

enum class Form { kCoeff, kNtt };

// Uninitialised unless made with {}.
template <Form F>
struct alignas(64) Poly {
  u32 words[2 * kDegree];

  u32* mod(size_t prime) { return words + prime * kDegree; }
  const u32* mod(size_t prime) const { return words + prime * kDegree; }
  bool operator==(const Poly&) const = default;
};

using CoeffPoly = Poly<Form::kCoeff>;
using NttPoly = Poly<Form::kNtt>;
constexpr size_t kPolyWords = 2 * kDegree;

// A constant of Z_q, ready to multiply by.
using Scalar = std::array<Factor, 2>;

constexpr Scalar make_scalar(u64 value) {
  return {make_factor(value, kPrimes[0].q), make_factor(value, kPrimes[1].q)};
}

void to_ntt(NttPoly& out, const CoeffPoly& in);
void to_coeff(CoeffPoly& out, const NttPoly& in);
// The transform of a polynomial with coefficients smaller than either prime.
void small_to_ntt(NttPoly& out, const i32* coefficients);

template <Form F>
void add(Poly<F>& out, const Poly<F>& a, const Poly<F>& b) {
  for (size_t p = 0; p < 2; ++p)
    kernels().add(out.mod(p), a.mod(p), b.mod(p), kDegree, kPrimes[p].q);
}

template <Form F>
void subtract(Poly<F>& out, const Poly<F>& a, const Poly<F>& b) {
  for (size_t p = 0; p < 2; ++p) {
    kernels().subtract(out.mod(p), a.mod(p), b.mod(p), kDegree, kPrimes[p].q);
  }
}

// out = a * b + addend, where there is one.
void multiply(NttPoly& out, const NttPoly& a, const NttPoly& b, const NttPoly* addend = nullptr);

// out = the sum of a[i] * b[i].
void dot(NttPoly& out, std::span<const NttPoly> a, std::span<const NttPoly> b,
         const NttPoly* addend = nullptr);

// The transform of a constant: the same value in every slot.
void set_constant(NttPoly& out, const Scalar& value);

// The transform of X^exponent, for any exponent modulo 4096.
void set_monomial(NttPoly& out, size_t exponent);

// Coefficient i as an integer in [0, q).
inline u64 coefficient(const CoeffPoly& poly, size_t i) {
  return compose(poly.mod(0)[i], poly.mod(1)[i], kPrimes[0].q, kPrimes[1].q, kFirstPrimeInverse);
}

// Coefficient i as an integer in [-q/2, q/2].
inline i64 centred_coefficient(const CoeffPoly& poly, size_t i) {
  const u64 value = coefficient(poly, i);
  const auto above_half = static_cast<u64>(static_cast<i64>(kModulus / 2 - value) >> 63);
  return static_cast<i64>(value - (kModulus & above_half));
}

// The map f(X) to f(X^power), for an odd power: a permutation of slots.
class Automorphism {
 public:
  explicit Automorphism(size_t power);
  // `out` is not `in`.
  void apply(NttPoly& out, const NttPoly& in) const;

 private:
  std::vector<u32> sources_;
};

// On the wire a slot is its 27-bit residue, then its 28-bit one.
constexpr size_t kPolyBytes = kDegree * kModulusBits / 8;

u8* write_poly(u8* out, const NttPoly& poly);
// False where a residue is not below its prime.
bool read_poly(NttPoly& poly, const u8* in);

}  // namespace blindfetch
