#include "spiral/noise.h"

#include <algorithm>
#include <cmath>

#include "random/samplers.h"

namespace blindfetch::spiral::noise {
namespace {

constexpr auto kD = static_cast<double>(kDegree);
// The factors by which a product with s, and with s^2, multiplies a variance.
constexpr double kSecretGain = kD * kGaussianVariance;
constexpr double kSquaredSecretGain = 2 * kSecretGain * kSecretGain;

double key_error_variance(const Gadget& gadget) {
  return kD * digit_energy(gadget) * kGaussianVariance;
}

}  // namespace

double automorphism_variance(const Gadget& gadget) {
  return key_error_variance(gadget) + kSecretGain * rounding_variance(gadget);
}

double conversion_variance(const Gadget& gadget) {
  return key_error_variance(gadget) + kSquaredSecretGain * rounding_variance(gadget);
}

double leaf_variance(const Spec& spec, u32 depth) {
  double variance = kGaussianVariance;
  for (u32 round = 0; round < depth; ++round) {
    variance = 2 * variance + automorphism_variance(spec.expansion[round]);
  }
  return variance;
}

double scan_variance(const Spec& spec, const Geometry& geometry) {
  double sum = 0;
  // The depth changes only at these leaves.
  const u64 last_bit = u64{1} << std::max(geometry.rounds, 1U) >> 1;
  u64 leaf = geometry.bit_leaves;
  for (const u64 end : {geometry.leaves - last_bit, last_bit, geometry.leaves}) {
    if (end <= leaf) continue;
    sum += static_cast<double>(end - leaf) * leaf_variance(spec, geometry.depth(leaf));
    leaf = end;
  }
  return sum * kD * (std::exp2(2 * spec.plaintext_bits) + 2) / 12;
}

double fold_variance(const Spec& spec, const Geometry& geometry, u32 bit) {
  double leaf = 0;
  for (u32 digit = 0; digit < spec.fold.digits; ++digit) {
    leaf += leaf_variance(spec, geometry.depth(u64{bit} * spec.fold.digits + digit));
  }
  leaf /= spec.fold.digits;
  const double mask_row = kSecretGain * leaf + conversion_variance(spec.conversion);
  return kD * (digit_energy(spec.fold) * mask_row + digit_energy(spec.fold_body()) * leaf) +
         kSecretGain * rounding_variance(spec.fold) + rounding_variance(spec.fold_body());
}

double reply_variance(const Spec& spec, const Geometry& geometry) {
  double variance = scan_variance(spec, geometry);
  for (u32 bit = 0; bit < geometry.folds; ++bit) variance += fold_variance(spec, geometry, bit);
  const double scale = std::exp2(spec.reply.mask_bits) / static_cast<double>(kModulus);
  return variance * scale * scale + kSecretGain / 12;
}

double log2_failure(const Spec& spec, const Geometry& geometry, double variance) {
  const double whole = std::exp2(spec.reply.mask_bits);
  const double plaintexts = std::exp2(spec.plaintext_bits);
  // Half a step, less the body's rounding and the error of scaling by floor(q / p).
  const double room = whole / plaintexts / 2 - whole / std::exp2(spec.reply.body_bits) / 2 -
                      whole * plaintexts / static_cast<double>(kModulus);
  // P(|x| > room) <= 2 exp(-room^2 / 2 variance), for each coefficient.
  const double coefficients = kD * static_cast<double>(geometry.block_plaintexts);
  return std::log2(2 * coefficients) - room * room / (2 * variance) / std::log(2.0);
}

}  // namespace blindfetch::spiral::noise
