#include "spiral/fold.h"

#include "spiral/expand.h"

namespace blindfetch::spiral {
namespace {

// zero += bit * (one - zero): one external product, where the paper's form takes two.
void select(const Params& p, std::span<const Ciphertext> bit, Ciphertext& zero,
            const Ciphertext& one) {
  thread_local std::vector<NttPoly> digits(2 * size_t{Gadget::kMaxDigits});
  NttPoly difference;
  subtract(difference, one.mask, zero.mask);
  decompose(digits.data(), difference, p.fold);
  subtract(difference, one.body, zero.body);
  decompose(digits.data() + p.fold.digits, difference, p.fold_body());
  add_products(zero, digits.data(), bit);
}

}  // namespace

void fold(const Params& p, std::span<const Ciphertext> gsw, std::span<Ciphertext> sums,
          ThreadPool& pool) {
  const size_t width = p.block_plaintexts;
  for (u32 bit = 0; bit < p.folds; ++bit) {
    const size_t gap = size_t{1} << bit;
    // A column with no partner stays as it is: no valid query has a one there.
    const size_t pairs = ceil_div<size_t>(p.columns - gap, 2 * gap);
    pool.for_each(pairs * width, [&](size_t task) {
      const size_t zero = task / width * 2 * gap * width + task % width;
      select(p, gsw.subspan(bit * gsw_rows(p), gsw_rows(p)), sums[zero], sums[zero + gap * width]);
    });
  }
}

}  // namespace blindfetch::spiral
