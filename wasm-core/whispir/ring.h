// WhisPIR's ring: Z_Q[X] / (X^4096 + 1), with Q just under 2^106. Expansion works modulo all four
// primes. The last is then dropped, with the expansion's noise.
#pragma once

#include <array>

#include "base/bytes.h"
#include "kernels/dispatch.h"
#include "kernels/scalar.h"
#include "random/stream.h"
#include "ring/modular.h"

namespace blindfetch::whispir {

constexpr size_t kN = 4096;
constexpr size_t kAllLimbs = 4;
constexpr size_t kKeptLimbs = 3;
constexpr std::array<Prime, kAllLimbs> kModuli{make_prime(268271617), make_prime(268361729),
                                               make_prime(268369921), make_prime(4169729)};
constexpr std::array<unsigned, kAllLimbs> kLimbBits{28, 28, 28, 22};
constexpr unsigned kFullBits = 106;

const NttPlan& plan(size_t limb);

// In NTT form, unless a comment says otherwise. Uninitialised unless made with {}.
template <size_t Limbs>
struct alignas(64) Residues {
  u32 words[Limbs * kN];

  u32* mod(size_t limb) { return words + limb * kN; }
  const u32* mod(size_t limb) const { return words + limb * kN; }
};

using Full = Residues<kAllLimbs>;
using Kept = Residues<kKeptLimbs>;

// The transform of coefficients smaller than every prime.
void transform_small(Full& out, const i32* coefficients);

// The same for every client: the masks of the key's rows, then of each query's ciphertexts.
void public_mask(Full& out, const Seed& seed, size_t index);

// On the wire a polynomial is its limbs in turn.
constexpr size_t kFullBytes = kN * kFullBits / 8;
u8* write_full(u8* out, const Full& poly);
// False where a residue is not below its prime.
bool read_full(Full& poly, const u8* in);

// Signed digits that cover the top digits * bits bits of a coefficient; the rest is rounded off.
struct Base {
  static constexpr u32 kMaxDigits = 18;
  static constexpr u32 kMaxBits = 21;

  u32 digits = 0;
  u32 bits = 0;

  constexpr u32 shift(u32 digit) const { return kFullBits - (digits - digit) * bits; }
  constexpr bool valid() const {
    return digits >= 1 && digits <= kMaxDigits && bits >= 2 && bits <= kMaxBits &&
           digits * bits <= kFullBits;
  }
};

}  // namespace blindfetch::whispir
