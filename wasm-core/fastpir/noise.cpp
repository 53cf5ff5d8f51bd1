#include "fastpir/noise.h"

#include <algorithm>

#include "matrix/grid.h"
#include "random/samplers.h"

namespace blindfetch::fastpir::noise {
namespace {

constexpr auto kQ = static_cast<double>(kModulus);
// The factor by which a product with the secret, or with an error, multiplies a variance.
constexpr double kGain = kDegree * kGaussianVariance;

constexpr double squared(double x) { return x * x; }

// The largest weight that packing a segment can give to one coefficient of the query.
double worst_weight(const Spec& spec, const Geometry& g) {
  return static_cast<double>(g.leaves) * plaintext_modulus(spec.slot_bits) / 2 / kQ;
}

}  // namespace

double typical_scan_variance(const Spec& spec, const Geometry& g) {
  return kGain * static_cast<double>(g.entries * g.leaves) *
         squared(plaintext_modulus(spec.slot_bits) / kQ) / 12;
}

double worst_scan_variance(const Spec& spec, const Geometry& g) {
  return kGain * static_cast<double>(g.entries) * squared(worst_weight(spec, g));
}

double rotation_variance(const Gadget& gadget) {
  return kGain * (digit_energy(gadget) + rounding_variance(gadget)) / squared(kQ);
}

double worst_tree_variance(const Spec& spec, const Geometry& g) {
  double weights = 0;
  for (u64 gap = 1; gap < g.leaves; gap *= 2) {
    weights += squared(static_cast<double>(ceil_div(g.leaves - gap, 2 * gap)));
  }
  return static_cast<double>(std::min(g.entries, kMaxParts)) * weights *
         rotation_variance(spec.gadget);
}

double switching_variance(const Spec& spec) {
  return kGain / 12 / squared(power_of_two(spec.reply.mask_bits));
}

double room(const Spec& spec, const Geometry& g) {
  return (1.0 / plaintext_modulus(spec.slot_bits) - 1 / power_of_two(spec.reply.body_bits) -
          kDegree * worst_weight(spec, g)) /
         2;
}

double log2_failure(const Spec& spec, const Geometry& g) {
  const double variance = worst_scan_variance(spec, g) +
                          kKeyMargin * (worst_tree_variance(spec, g) + switching_variance(spec));
  return log2_tail(std::max(0.0, room(spec, g)), variance, kDegree * g.segments);
}

}  // namespace blindfetch::fastpir::noise
