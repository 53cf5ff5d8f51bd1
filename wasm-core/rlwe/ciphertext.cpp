#include "rlwe/ciphertext.h"

#include <algorithm>

#include "random/samplers.h"

namespace blindfetch {

void add(Ciphertext& out, const Ciphertext& a, const Ciphertext& b) {
  add(out.mask, a.mask, b.mask);
  add(out.body, a.body, b.body);
}

void subtract(Ciphertext& out, const Ciphertext& a, const Ciphertext& b) {
  subtract(out.mask, a.mask, b.mask);
  subtract(out.body, a.body, b.body);
}

void add_products(Ciphertext& sum, const NttPoly* digits, std::span<const Ciphertext> rows) {
  for (size_t p = 0; p < 2; ++p) {
    for (const auto half : {&Ciphertext::mask, &Ciphertext::body}) {
      u32* out = (sum.*half).mod(p);
      kernels().dot(out, out, {digits->mod(p), kPolyWords},
                    {(rows[0].*half).mod(p), 2 * kPolyWords}, rows.size(), kDegree, kPrimes[p]);
    }
  }
}

void add_gadget_product(Ciphertext& sum, const NttPoly& poly, const Gadget& gadget,
                        std::span<const Ciphertext> rows) {
  assert(rows.size() == gadget.digits);
  thread_local std::vector<NttPoly> digits(Gadget::kMaxDigits);
  decompose(digits.data(), poly, gadget);
  add_products(sum, digits.data(), rows);
}

void expand_mask(NttPoly& mask, const Seed& seed, size_t index) {
  Stream stream(seed, index);
  for (size_t p = 0; p < 2; ++p) sample_uniform(mask.mod(p), kDegree, kPrimes[p].q, stream);
}

bool read_seeded_at(Ciphertext& out, ByteView message, size_t index) {
  Seed seed;
  std::copy_n(message.begin(), seed.size(), seed.begin());
  expand_mask(out.mask, seed, index);
  return read_poly(out.body, message.data() + seeded_bytes(index));
}

Status read_seeded(std::span<Ciphertext> out, ByteView message, const char* what) {
  const size_t expected = seeded_bytes(out.size());
  if (message.size() != expected) return wrong_size(what, message.size(), expected);
  for (size_t i = 0; i < out.size(); ++i) {
    if (!read_seeded_at(out[i], message, i)) return out_of_range(what);
  }
  return Done{};
}

u8* switch_modulus(u8* out, const NttPoly& poly, u32 bits) {
  using Wide = unsigned __int128;
  constexpr auto kReciprocal = static_cast<u64>((Wide{1} << 118) / kModulus);
  CoeffPoly coefficients;
  to_coeff(coefficients, poly);
  return pack_bits(out, kDegree, bits, [&](size_t i) {
    const auto fraction = static_cast<u64>(Wide{coefficient(coefficients, i)} * kReciprocal >> 54);
    return (fraction + (u64{1} << (63 - bits))) >> (64 - bits);
  });
}

}  // namespace blindfetch
