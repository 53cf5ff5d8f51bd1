// Noise from round j of the expansion is doubled by every later round, while round j holds 2^j
// key switches. So early rounds deserve many small digits, and late rounds few large ones. The
// search starts every gadget coarse, and refines whichever removes most noise for its cost.
#include "spiral/choose.h"

#include <algorithm>
#include <optional>

#include "scheme/security.h"
#include "spiral/noise.h"

namespace blindfetch::spiral {
namespace {

// Costs are in digits: the time to transform one polynomial and multiply it into a ciphertext.
constexpr double kSwitchCost = 3;   // The rest of a key switch or a fold.
constexpr double kKeyCost = 16;     // A weight on making, sending and keeping one key row.
constexpr double kScanCost = 0.16;  // One plaintext in the scan, padding included.
constexpr double kLog2Target = kMaxLog2Failure - 0.5;

template <class Variance>
Gadget best_gadget(u32 digits, Variance variance) {
  Gadget best{};
  for (Gadget gadget{digits, 2}; gadget.bits <= Gadget::kMaxBits; ++gadget.bits) {
    if (gadget.valid() && (!best.valid() || variance(gadget) < variance(best))) best = gadget;
  }
  return best;
}

double answer_cost(const Spec& spec, const Geometry& geometry) {
  double total = 0;
  for (u32 round = 0; round < geometry.rounds; ++round) {
    const u64 nodes = u64{1} << round;
    const auto switches = static_cast<double>(std::min(nodes, geometry.leaves - nodes));
    total += switches * (spec.expansion[round].digits + kSwitchCost);
  }
  total += static_cast<double>(geometry.bit_leaves) * spec.conversion.digits;
  const auto folded = static_cast<double>((geometry.columns - 1) * geometry.block_plaintexts);
  total += folded * (spec.fold.digits + spec.fold_body().digits + kSwitchCost);
  const u64 entries = ceil_div<u64>(spec.first_dimension, kGroupEntries) * kGroupEntries;
  return total +
         kScanCost * static_cast<double>(entries * geometry.columns * geometry.block_plaintexts);
}

double cost(const Spec& spec, const Geometry& geometry) {
  double key_rows = spec.conversion.digits;
  for (const Gadget& gadget : spec.expansion) key_rows += gadget.digits;
  return answer_cost(spec, geometry) + kKeyCost * key_rows;
}

// Adds digits to the expansion and conversion until the noise fits. False where it never does.
bool refine(Spec& spec, const Geometry& geometry) {
  spec.expansion.assign(geometry.rounds, best_gadget(2, noise::automorphism_variance));
  spec.conversion = best_gadget(2, noise::conversion_variance);
  while (noise::log2_failure(spec, geometry) > kLog2Target) {
    const double variance = noise::reply_variance(spec, geometry);
    const double spent = cost(spec, geometry);
    std::optional<Spec> best;
    double best_gain = 0;
    for (u32 knob = 0; knob <= geometry.rounds; ++knob) {
      Spec finer = spec;
      const bool round = knob < geometry.rounds;
      Gadget& gadget = round ? finer.expansion[knob] : finer.conversion;
      const auto switch_variance =
          round ? noise::automorphism_variance : noise::conversion_variance;
      // One more digit does not always allow smaller ones.
      const double before = switch_variance(gadget);
      do {
        gadget = best_gadget(gadget.digits + 1, switch_variance);
      } while (gadget.valid() && switch_variance(gadget) > 0.8 * before);
      if (!gadget.valid()) continue;
      const double gain =
          (variance - noise::reply_variance(finer, geometry)) / (cost(finer, geometry) - spent);
      if (gain > best_gain) {
        best_gain = gain;
        best = finer;
      }
    }
    if (!best) return false;
    spec = *best;
  }
  return true;
}

}  // namespace

double nominal_ms(const Spec& spec, const Geometry& geometry) {
  constexpr double kDigitMs = 0.003;
  return kDigitMs * answer_cost(spec, geometry);
}

Result<Spec> choose_spec(const Shape& shape) {
  if (const Status status = check_shape(shape); !status) return status.error();
  Spec spec{12, 1, {}, {}, {}, {24, 14}};
  const u64 blocks = Geometry(shape, spec).blocks;
  std::optional<Spec> best;
  double best_cost = 0;
  for (u64 wanted = kGroupEntries; wanted < kDegree; wanted += wanted / 32 * 8 + 8) {
    // As many columns as `wanted` gives, evenly filled.
    spec.first_dimension = static_cast<u32>(ceil_div(blocks, ceil_div(blocks, wanted)));
    for (const Gadget fold : {Gadget{3, 9}, Gadget{4, 7}, Gadget{5, 6}, Gadget{7, 4}}) {
      spec.fold = fold;
      const Geometry geometry(shape, spec);
      if (geometry.leaves > kDegree || !refine(spec, geometry)) continue;
      if (!best || cost(spec, geometry) < best_cost) {
        best_cost = cost(spec, geometry);
        best = spec;
      }
    }
    if (wanted >= blocks) break;
  }
  if (!best) return refused("no set keeps the noise of so large a table within bounds");
  return *best;
}

}  // namespace blindfetch::spiral
