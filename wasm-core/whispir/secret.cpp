#include "whispir/secret.h"

#include <algorithm>

#include "random/samplers.h"

namespace blindfetch::whispir {

OneTimeSecret::OneTimeSecret(Stream& random) {
  sample_ternary(coefficients_->data(), kN, random);
  transform_small(*poly_, coefficients_->data());
}

OneTimeSecret::OneTimeSecret(const u8* saved) {
  for (size_t i = 0; i < kN; ++i) (*coefficients_)[i] = (saved[i] ^ 0x80) - 0x80;
  transform_small(*poly_, coefficients_->data());
}

void OneTimeSecret::save(u8* out) const {
  std::copy(coefficients_->begin(), coefficients_->end(), out);
}

u8* OneTimeSecret::encrypt(u8* out, const Full& mask, const Full& message, Stream& random) const {
  Secret<std::array<i32, kN>> noise;
  Secret<Full> body;
  sample_gaussian(noise->data(), kN, random);
  transform_small(*body, noise->data());
  for (size_t limb = 0; limb < kAllLimbs; ++limb) {
    u32* sum = body->mod(limb);
    kernels().add(sum, sum, message.mod(limb), kN, kModuli[limb].q);
    kernels().dot(sum, sum, {mask.mod(limb), 0}, {poly_->mod(limb), 0}, 1, kN, kModuli[limb]);
  }
  return write_full(out, *body);
}

// The product over the integers is below 2^42 * 2^12, so two primes hold it exactly.
void OneTimeSecret::multiply_in(u64* values, u32 bits) const {
  constexpr u32 kQ0 = kModuli[0].q;
  constexpr u32 kQ1 = kModuli[1].q;
  constexpr u64 kBoth = u64{kQ0} * kQ1;
  constexpr Factor kInverse = make_factor(inverse_mod(kQ0, kQ1), kQ1);
  Secret<Residues<2>> product;
  for (size_t limb = 0; limb < 2; ++limb) {
    u32* residues = product->mod(limb);
    for (size_t i = 0; i < kN; ++i) residues[i] = reduce(values[i] & low_mask(bits), kModuli[limb]);
    kernels().ntt_forward(residues, plan(limb));
    kernels().dot(residues, nullptr, {residues, 0}, {poly_->mod(limb), 0}, 1, kN, kModuli[limb]);
    kernels().ntt_inverse(residues, plan(limb));
  }
  for (size_t i = 0; i < kN; ++i) {
    const u64 value = compose(product->mod(0)[i], product->mod(1)[i], kQ0, kQ1, kInverse);
    values[i] = value - (kBoth & mask_if_less(kBoth / 2, value));
  }
}

const u8* OneTimeSecret::phase(u64* out, const u8* reply,
                               const std::array<u32, kTerms>& reply_bits) const {
  const u32 top = reply_bits[2];
  reply = unpack_bits(reply, kN, top, [&](size_t i, u64 square) { out[i] = square; });
  multiply_in(out, top);
  reply = unpack_bits(reply, kN, reply_bits[1],
                      [&](size_t i, u64 linear) { out[i] -= linear << (top - reply_bits[1]); });
  multiply_in(out, top);
  return unpack_bits(reply, kN, reply_bits[0], [&](size_t i, u64 body) {
    out[i] = (out[i] + (body << (top - reply_bits[0]))) & low_mask(top);
  });
}

}  // namespace blindfetch::whispir
