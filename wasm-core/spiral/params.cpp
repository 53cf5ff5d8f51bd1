#include "spiral/params.h"

#include <algorithm>

#include "scheme/security.h"
#include "spiral/noise.h"

namespace blindfetch::spiral {
namespace {

constexpr u32 kMaxRounds = 11;

u32 ceil_log2(u64 x) { return 64 - static_cast<u32>(std::countl_zero(x - 1)); }

std::string round_name(size_t round) { return "expansion" + std::to_string(round); }

Status check_ranges(const Spec& spec) {
  if (spec.plaintext_bits < 1 || spec.plaintext_bits > 20) {
    return refused("plaintextBits must be 1 to 20");
  }
  if (spec.first_dimension < 1 || spec.first_dimension > kDegree) {
    return refused("firstDimension must be 1 to 2048");
  }
  const auto [mask_bits, body_bits] = spec.reply;
  if (body_bits <= spec.plaintext_bits || mask_bits < body_bits || mask_bits > 26) {
    return refused("the reply's widths must rise from plaintext to body to mask, up to 26 bits");
  }
  const auto valid = [](const Gadget& gadget) { return gadget.valid(); };
  if (!std::all_of(spec.expansion.begin(), spec.expansion.end(), valid) ||
      !valid(spec.conversion) || !valid(spec.fold) || !valid(spec.fold_body()) ||
      spec.fold.digits * spec.fold.bits > kModulusBits) {
    return refused("a gadget's digits or bits are out of range");
  }
  return Done{};
}

}  // namespace

Geometry::Geometry(const Shape& shape, const Spec& spec)
    : plaintext_bytes(kDegree * spec.plaintext_bits / 8),
      block_plaintexts(ceil_div(shape.row_bytes, plaintext_bytes)),
      block_rows(block_plaintexts * plaintext_bytes / shape.row_bytes),
      blocks(ceil_div(shape.rows, block_rows)),
      columns(ceil_div<u64>(blocks, spec.first_dimension)),
      folds(ceil_log2(columns)),
      bit_leaves(u64{folds} * spec.fold.digits),
      leaves(bit_leaves + spec.first_dimension),
      rounds(ceil_log2(leaves)) {}

u32 Geometry::depth(u64 leaf) const {
  if (rounds == 0) return 0;
  const u64 last_bit = u64{1} << (rounds - 1);
  return (leaf | last_bit) < leaves ? rounds : rounds - 1;
}

Result<Params> Params::validate(const Shape& shape, const Spec& spec) {
  if (const Status status = check_shape(shape); !status) return status.error();
  if (const Status status = check_ranges(spec); !status) return status.error();
  Params params(shape, spec);
  if (params.rounds > kMaxRounds) return refused("the query does not fit one ciphertext");
  if (spec.expansion.size() != params.rounds) {
    return refused("this shape needs " + std::to_string(params.rounds) + " rounds of expansion");
  }
  const auto bits = security_bits({kDegree, kModulusBits, SecretKind::kGaussian});
  if (!bits) return bits.error();
  params.security_bits_ = *bits;
  params.log2_failure_ = noise::log2_failure(params, params);
  if (!(params.log2_failure_ <= kMaxLog2Failure)) {
    return too_noisy();
  }
  return params;
}

Result<Params> Params::validate(const Shape& shape, const Parameters& parameters) {
  const auto get = [&](const std::string& name) {
    return static_cast<u32>(std::min<u64>(parameters.get(name), 0xffff));
  };
  const auto gadget = [&](const std::string& name) {
    return Gadget{get(name + "Digits"), get(name + "Bits")};
  };
  Spec spec{
      get("plaintextBits"), get("firstDimension"), {},
      gadget("conversion"), gadget("fold"),        {get("replyMaskBits"), get("replyBodyBits")}};
  for (size_t round = 0; round < kMaxRounds && gadget(round_name(round)).digits != 0; ++round) {
    spec.expansion.push_back(gadget(round_name(round)));
  }
  if (const Status status = parameters.require_equal(to_parameters(spec)); !status) {
    return status.error();
  }
  return validate(shape, spec);
}

size_t Params::key_count() const {
  size_t count = folds > 0 ? conversion.digits : 0;
  for (const Gadget& gadget : expansion) count += gadget.digits;
  return count;
}

Costs Params::costs() const {
  const u64 table_bytes = columns * block_plaintexts * groups() * 7 * sizeof(NttPoly);
  const u64 working = leaves + groups() * kGroupEntries + columns * block_plaintexts +
                      u64{folds} * (fold.digits + fold_body().digits);
  Costs costs;
  costs.key_bytes = seeded_bytes(key_count());
  costs.query_bytes = seeded_bytes(1);
  costs.response_bytes = block_plaintexts * reply.bytes();
  costs.memory_bytes = table_bytes + working * sizeof(Ciphertext);
  costs.key_memory_bytes = key_count() * sizeof(Ciphertext);
  costs.row_unit = plaintext_bytes;
  costs.write_unit = block_rows;
  costs.security_bits = security_bits_;
  costs.log2_failure = log2_failure_;
  return costs;
}

Parameters to_parameters(const Spec& spec) {
  Parameters parameters;
  const auto set_gadget = [&](const std::string& name, const Gadget& gadget) {
    parameters.set(name + "Digits", gadget.digits);
    parameters.set(name + "Bits", gadget.bits);
  };
  // The lattice is fixed in the code. A manifest states it, and one that states another is refused.
  parameters.set("ringDimension", kDegree);
  parameters.set("modulusBits", kModulusBits);
  parameters.set("errorDeviationTenths", 32);
  parameters.set("plaintextBits", spec.plaintext_bits);
  parameters.set("firstDimension", spec.first_dimension);
  for (size_t round = 0; round < spec.expansion.size(); ++round) {
    set_gadget(round_name(round), spec.expansion[round]);
  }
  set_gadget("conversion", spec.conversion);
  set_gadget("fold", spec.fold);
  parameters.set("replyMaskBits", spec.reply.mask_bits);
  parameters.set("replyBodyBits", spec.reply.body_bits);
  return parameters;
}

}  // namespace blindfetch::spiral
