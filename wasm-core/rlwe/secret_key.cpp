#include "rlwe/secret_key.h"

#include <algorithm>

#include "random/samplers.h"

namespace blindfetch {

SecretKey::SecretKey(Stream& random) {
  sample_gaussian(coefficients_->data(), kDegree, random);
  small_to_ntt(*poly_, coefficients_->data());
}

Bytes SecretKey::save() const { return {coefficients_->begin(), coefficients_->end()}; }

Result<SecretKey> SecretKey::restore(ByteView saved) {
  if (saved.size() != kDegree) return wrong_size("saved secret", saved.size(), kDegree);
  SecretKey key;
  for (size_t i = 0; i < kDegree; ++i) (*key.coefficients_)[i] = (saved[i] ^ 0x80) - 0x80;
  small_to_ntt(*key.poly_, key.coefficients_->data());
  return key;
}

void SecretKey::phase(CoeffPoly& out, const Ciphertext& ciphertext) const {
  Secret<NttPoly> product;
  multiply(*product, ciphertext.mask, *poly_);
  subtract(*product, ciphertext.body, *product);
  to_coeff(out, *product);
}

void SecretKey::switched_phase(u32* out, const u8* reply, const ReplyWidths& widths) const {
  struct Scratch {
    std::array<i32, kDegree> mask;
    NttPoly product;
    CoeffPoly coefficients;
  };
  Secret<Scratch> scratch;
  // The product over the integers is below 2^26 * 2^7 * 2^11 < q / 2, so it is exact modulo q.
  reply = unpack_bits(reply, kDegree, widths.mask_bits,
                      [&](size_t i, u64 value) { scratch->mask[i] = static_cast<i32>(value); });
  small_to_ntt(scratch->product, scratch->mask.data());
  multiply(scratch->product, scratch->product, *poly_);
  to_coeff(scratch->coefficients, scratch->product);
  unpack_bits(reply, kDegree, widths.body_bits, [&](size_t i, u64 body) {
    const auto product = static_cast<u64>(centred_coefficient(scratch->coefficients, i));
    const u64 phase = (body << (widths.mask_bits - widths.body_bits)) - product;
    out[i] = static_cast<u32>(phase & low_mask(widths.mask_bits));
  });
}

SeededWriter::SeededWriter(const SecretKey& key, size_t count, Stream& random)
    : random_(random), seed_(random.next_seed()), out_(seeded_bytes(count)) {
  std::copy(seed_.begin(), seed_.end(), out_.begin());
  scratch_->secrets[0] = key.poly();
}

void SeededWriter::encode(const NttPoly& message, u64 weight) {
  assert(seeded_bytes(written_) < out_.size());
  auto& [factors, secrets, body, noise] = *scratch_;
  expand_mask(factors[0], seed_, written_);
  set_constant(factors[1], make_scalar(weight));
  secrets[1] = message;
  sample_gaussian(noise.data(), kDegree, random_);
  small_to_ntt(body, noise.data());
  dot(body, factors, secrets, &body);
  write_poly(out_.data() + seeded_bytes(written_++), body);
}

Bytes SeededWriter::finish() && {
  assert(seeded_bytes(written_) == out_.size());
  return std::move(out_);
}

}  // namespace blindfetch
