// Wide residues with AVX-512 IFMA, which multiplies 52-bit integers.
#include "kernels/avx512_lanes.h"

namespace blindfetch {
namespace {

constexpr u64 kLow52 = (u64{1} << 52) - 1;

Wide add_low(Wide sum, Wide a, Wide b) {
  return wide(_mm512_madd52lo_epu64(raw(sum), raw(a), raw(b)));
}
Wide add_high(Wide sum, Wide a, Wide b) {
  return wide(_mm512_madd52hi_epu64(raw(sum), raw(a), raw(b)));
}
Wide reduce_once(Wide x, Wide bound) { return wide(_mm512_min_epu64(raw(x), raw(x - bound))); }

class WideField {
 public:
  using Word = u64;
  using Lane = Wide;
  struct Root {
    Wide value;
    Wide quotient;
  };
  struct Sum {
    Wide low;
    Wide high;
  };
  static constexpr size_t kLanes = blindfetch::kLanes;

  explicit WideField(const WidePrime& prime, const u64* roots = nullptr, u64 scale = 0)
      : q_(Wide{} + prime.q),
        one_(prime.one),
        two_52_(prime.two_52),
        roots_(roots),
        scale_(scale) {}

  template <size_t N>
  Root root(size_t index) const {
    return from_quotient(repeat<N>(roots_ + index));
  }

  static Lane enter(const Word* from) { return load(from); }

  // A stage adds 2q to the bound, and 52 bits hold 128q.
  static Lane tame(Lane x) { return x; }

  // Forward values carry rubbish above bit 52, which the multiplier never reads.
  void forward(Lane& x, Lane& y, Root w) const {
    const Wide sum = add_times(x, y, w);
    y = x + x + (q_ + q_) - sum;
    x = sum;
  }

  void inverse(Lane& x, Lane& y, Root w) const {
    const Wide difference = x + (q_ + q_) - y;
    x = reduce_once(x + y, q_ + q_);
    y = add_times(Wide{}, difference, w) & kLow52;
  }

  Wide leave(Lane x) const { return reduce_once(below_2q(x) & kLow52, q_); }

  Wide leave_scaled(Lane x) const {
    return reduce_once(add_times(Wide{}, x, from_quotient(Wide{} + scale_)) & kLow52, q_);
  }

  static Sum start(Wide x) { return {x, Wide{}}; }

  static void add_product(Sum& sum, Wide a, Wide b) {
    sum = {add_low(sum.low, a, b), add_high(sum.high, a, b)};
  }

  Wide finish(Sum sum) const {
    const Wide high = sum.high + (sum.low >> 52);
    const Wide total = add_times(below_2q(sum.low), high, from_quotient(Wide{} + two_52_));
    return reduce_once(reduce_once(total & kLow52, q_ + q_), q_);
  }

 private:
  Root from_quotient(Wide quotient) const { return {add_high(Wide{} + 1, quotient, q_), quotient}; }

  // Both of these are right in their low 52 bits. x * w mod q is below 2q.
  Wide add_times(Wide sum, Wide x, Root w) const {
    return add_low(add_low(sum, x, w.value), add_high(Wide{}, x, w.quotient), Wide{} - q_);
  }

  Wide below_2q(Wide x) const {
    return add_low(x, add_high(Wide{}, x, Wide{} + one_), Wide{} - q_);
  }

  Wide q_;
  u64 one_;
  u64 two_52_;
  const u64* roots_;
  u64 scale_;
};

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/wide.h"

constinit const blindfetch::WideKernels blindfetch::kIfmaWideKernels =
    wide_vector_kernels("avx512-ifma");
