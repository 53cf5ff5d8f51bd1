#include "packed/params.h"

#include "packed/noise.h"
#include "scheme/security.h"

namespace blindfetch::packed {

Parameters Params::to_parameters(u64 slots, const Widths& widths, u64 seed_number) {
  Parameters parameters;
  parameters.set("ringDimension", kDegree);
  parameters.set("modulusBits", 32);
  parameters.set("errorDeviationTenths", 10);
  parameters.set("rowsPerLine", slots);
  parameters.set("selectorBits", widths.selector);
  parameters.set("replyMaskBits", widths.mask);
  parameters.set("replyBodyBits", widths.body);
  parameters.set("seed", seed_number);
  return parameters;
}

Result<Params> Params::validate(const Shape& shape, const Parameters& parameters) {
  const auto grid = Grid::make(shape, parameters.get("rowsPerLine"), kDegree);
  if (!grid) return grid.error();
  Params p(*grid);
  const auto width = [&](const char* name) { return static_cast<u32>(parameters.get(name)); };
  p.widths = {width("selectorBits"), width("replyMaskBits"), width("replyBodyBits")};
  p.seed_number = parameters.get("seed");
  if (const Status status =
          parameters.require_equal(to_parameters(p.slots, p.widths, p.seed_number));
      !status) {
    return status.error();
  }
  for (const u32 bits : {p.widths.selector, p.widths.mask, p.widths.body}) {
    if (bits < 9 || bits > 31) return refused("a width must be 9 to 31 bits");
  }
  if (noise::log2_failure(p, p.widths) > kMaxLog2Failure) return too_noisy();
  const auto bits = security_bits({kDegree, 32, SecretKind::kBinomial, 1});
  if (!bits) return bits.error();
  p.security_bits_ = *bits;
  return p;
}

Costs Params::costs() const {
  Costs costs = Grid::costs();
  costs.query_bytes = selector_bytes() + 2 * kKeyWords * sizeof(u32);
  costs.response_bytes = blocks() * block_reply_bytes();
  // For each column: its lines of the packing matrix, and its mask, which writes need.
  costs.memory_bytes += columns * (kPackingLines + kDegree * sizeof(u32));
  costs.work += scan_work(columns * kPackingLines) + 0.03 * static_cast<double>(blocks());
  costs.security_bits = security_bits_;
  costs.log2_failure = noise::log2_failure(*this, widths);
  return costs;
}

void PublicMasks::selector_mask(u32* out, u64 chunk) const {
  Stream(matrix_seed(seed_number, 3), first_chunk + chunk).fill(out, kDegree);
}

void PublicMasks::key_mask(u32* out, size_t key, size_t digit) const {
  Stream(matrix_seed(seed_number, 4), key * kDigits + digit).fill(out, kDegree);
}

}  // namespace blindfetch::packed
