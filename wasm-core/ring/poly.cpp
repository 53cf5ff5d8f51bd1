#include "ring/poly.h"

#include <algorithm>

#include "ring/ntt_table.h"

namespace blindfetch {

constexpr unsigned kFirstPrimeBits = 27;

const NttPlan& ntt_plan(size_t prime) {
  static const NttTable tables[2]{{kPrimes[0].q, kDegree}, {kPrimes[1].q, kDegree}};
  return tables[prime].plan();
}

void to_ntt(NttPoly& out, const CoeffPoly& in) {
  std::copy_n(in.words, kPolyWords, out.words);
  for (size_t p = 0; p < 2; ++p) kernels().ntt_forward(out.mod(p), ntt_plan(p));
}

void to_coeff(CoeffPoly& out, const NttPoly& in) {
  std::copy_n(in.words, kPolyWords, out.words);
  for (size_t p = 0; p < 2; ++p) kernels().ntt_inverse(out.mod(p), ntt_plan(p));
}

void small_to_ntt(NttPoly& out, const i32* coefficients) {
  for (size_t p = 0; p < 2; ++p) {
    u32* residues = out.mod(p);
    const u32 q = kPrimes[p].q;
    for (size_t i = 0; i < kDegree; ++i) residues[i] = static_cast<u32>(coefficients[i]) + q;
    kernels().ntt_forward(residues, ntt_plan(p));
  }
}

void multiply(NttPoly& out, const NttPoly& a, const NttPoly& b, const NttPoly* addend) {
  dot(out, {&a, 1}, {&b, 1}, addend);
}

void dot(NttPoly& out, std::span<const NttPoly> a, std::span<const NttPoly> b,
         const NttPoly* addend) {
  for (size_t p = 0; p < 2; ++p) {
    kernels().dot(out.mod(p), addend != nullptr ? addend->mod(p) : nullptr,
                  {a[0].mod(p), kPolyWords}, {b[0].mod(p), kPolyWords}, a.size(), kDegree,
                  kPrimes[p]);
  }
}

void set_constant(NttPoly& out, const Scalar& value) {
  for (size_t p = 0; p < 2; ++p) std::fill_n(out.mod(p), kDegree, value[p].value);
}

void set_monomial(NttPoly& out, size_t exponent) {
  std::array<i32, kDegree> coefficients{};
  coefficients[exponent % kDegree] = exponent / kDegree % 2 == 0 ? 1 : -1;
  small_to_ntt(out, coefficients.data());
}

Automorphism::Automorphism(size_t power) : sources_(automorphism_sources(kDegree, power)) {}

void Automorphism::apply(NttPoly& out, const NttPoly& in) const {
  assert(&out != &in);
  for (size_t p = 0; p < 2; ++p) kernels().permute(out.mod(p), in.mod(p), sources_.data(), kDegree);
}

u8* write_poly(u8* out, const NttPoly& poly) {
  return pack_bits(out, kDegree, kModulusBits, [&](size_t i) {
    return poly.mod(0)[i] | u64{poly.mod(1)[i]} << kFirstPrimeBits;
  });
}

// Long queries are mostly this. Eight slots are whole bytes, which makes every shift a constant.
bool read_poly(NttPoly& poly, const u8* in) {
  for (size_t i = 0; i < kDegree; i += 8, in += kModulusBits) {
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) {
      const size_t byte = std::min<size_t>(k * kModulusBits / 8, kModulusBits - sizeof(u64));
      u64 word = 0;
      std::memcpy(&word, in + byte, sizeof word);
      word >>= k * kModulusBits - 8 * byte;
      poly.mod(0)[i + k] = static_cast<u32>(word & low_mask(kFirstPrimeBits));
      poly.mod(1)[i + k] = static_cast<u32>((word & low_mask(kModulusBits)) >> kFirstPrimeBits);
    }
  }
  u32 signs = 0;
  for (size_t i = 0; i < kDegree; ++i) {
    signs |= (kPrimes[0].q - 1 - poly.mod(0)[i]) | (kPrimes[1].q - 1 - poly.mod(1)[i]);
  }
  return signs >> 31 == 0;
}

}  // namespace blindfetch
