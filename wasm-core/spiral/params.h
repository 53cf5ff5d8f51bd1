// Spiral's parameters and the sizes that follow from them ("Spiral: Fast, High-Rate Single-Server
// PIR via FHE Composition", Construction IV.1, with plaintext dimension n = 1).
#pragma once

#include "rlwe/ciphertext.h"
#include "scheme/scheme.h"

namespace blindfetch::spiral {

// Choices, not yet checked.
struct Spec {
  u32 plaintext_bits = 0;
  u32 first_dimension = 0;
  std::vector<Gadget> expansion;  // One per round.
  Gadget conversion;
  Gadget fold;
  ReplyWidths reply;

  // A body's digits meet less noise than a mask's, and its rounding is not multiplied by the
  // secret, so it takes every second weight of the folding gadget.
  Gadget fold_body() const { return {fold.digits / 2, 2 * fold.bits}; }
};

// Rows are packed into blocks of whole plaintexts. Block b is entry b % first_dimension of column
// b / first_dimension. The query's coefficients, or leaves, are the gadget multiples of each bit
// of the column's number, then the one-hot entry.
struct Geometry {
  Geometry(const Shape& shape, const Spec& spec);

  // The number of rounds in which leaf i is split from another.
  u32 depth(u64 leaf) const;

  u64 plaintext_bytes;
  u64 block_plaintexts;
  u64 block_rows;
  u64 blocks;
  u64 columns;
  u32 folds;
  u64 bit_leaves;
  u64 leaves;
  u32 rounds;
};

// Checked for range, security and noise. `validate` is the only source.
class Params : public Spec, public Geometry {
 public:
  static Result<Params> validate(const Shape& shape, const Spec& spec);
  static Result<Params> validate(const Shape& shape, const Parameters& parameters);

  u64 block_bytes() const { return block_plaintexts * plaintext_bytes; }
  u64 groups() const { return ceil_div<u64>(first_dimension, kGroupEntries); }
  // The keys for each round in turn, then for the conversion.
  size_t key_count() const;
  Costs costs() const;

  Shape shape;

 private:
  Params(const Shape& table, const Spec& spec) : Spec(spec), Geometry(table, spec), shape(table) {}

  double security_bits_ = 0;
  double log2_failure_ = 0;
};

Parameters to_parameters(const Spec& spec);

// Round j separates odd multiples of 2^j from even ones by X -> X^(d / 2^j + 1).
constexpr size_t round_power(u32 round) { return (kDegree >> round) + 1; }

}  // namespace blindfetch::spiral
