#include "whispir/ring.h"

#include "random/samplers.h"
#include "ring/ntt_table.h"

namespace blindfetch::whispir {

const NttPlan& plan(size_t limb) {
  static const NttTable tables[kAllLimbs]{
      {kModuli[0].q, kN}, {kModuli[1].q, kN}, {kModuli[2].q, kN}, {kModuli[3].q, kN}};
  return tables[limb].plan();
}

void transform_small(Full& out, const i32* coefficients) {
  for (size_t limb = 0; limb < kAllLimbs; ++limb) {
    u32* residues = out.mod(limb);
    const u32 q = kModuli[limb].q;
    for (size_t i = 0; i < kN; ++i) residues[i] = static_cast<u32>(coefficients[i]) + q;
    kernels().ntt_forward(residues, plan(limb));
  }
}

void public_mask(Full& out, const Seed& seed, size_t index) {
  Stream stream(seed, index);
  for (size_t limb = 0; limb < kAllLimbs; ++limb) {
    sample_uniform(out.mod(limb), kN, kModuli[limb].q, stream);
  }
}

u8* write_full(u8* out, const Full& poly) {
  for (size_t limb = 0; limb < kAllLimbs; ++limb) {
    out = pack_bits(out, kN, kLimbBits[limb], [&](size_t i) { return poly.mod(limb)[i]; });
  }
  return out;
}

bool read_full(Full& poly, const u8* in) {
  bool valid = true;
  for (size_t limb = 0; limb < kAllLimbs; ++limb) {
    in = unpack_bits(in, kN, kLimbBits[limb], [&](size_t i, u64 residue) {
      poly.mod(limb)[i] = static_cast<u32>(residue);
      valid = valid && residue < kModuli[limb].q;
    });
  }
  return valid;
}

}  // namespace blindfetch::whispir
