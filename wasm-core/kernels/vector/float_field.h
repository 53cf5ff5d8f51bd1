// Arithmetic modulo a prime below 2^45 in doubles, which hold signed values below 2^51 exactly. A
// fused multiply-add recovers the low half of a product. The file that includes this has defined
// Real (double lanes) and fused(a, b, c) = a * b + c, beside what wide.h asks for.
#pragma once

#include "kernels/kernels.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

class WideField {
 public:
  using Word = u64;
  using Lane = Real;
  using Sum = Real;
  struct Root {
    Real value;
    Real ratio;  // value / q
  };
  static constexpr size_t kLanes = blindfetch::kLanes;

  explicit WideField(const WidePrime& prime, const u64* roots = nullptr, u64 scale = 0)
      : q_(Real{} + static_cast<double>(prime.q)),
        reciprocal_(Real{} + prime.reciprocal),
        roots_(roots),
        scale_(scale) {}

  template <size_t N>
  Root root(size_t index) const {
    return from_quotient(repeat<N>(roots_ + index));
  }

  static Lane enter(const Word* from) { return real(load(from)); }

  // A stage adds less than q to a magnitude, so no length needs a reduction on the way.
  static Lane tame(Lane x) { return x; }

  void forward(Lane& x, Lane& y, Root w) const {
    const Real product = times(y, w);
    y = x - product;
    x += product;
  }

  void inverse(Lane& x, Lane& y, Root w) const {
    const Real difference = x - y;
    x = centre(x + y);
    y = times(difference, w);
  }

  Wide leave(Lane x) const { return residue(centre(x)); }
  Wide leave_scaled(Lane x) const { return residue(times(x, from_quotient(Wide{} + scale_))); }

  static Sum start(Wide x) { return real(x); }

  void add_product(Sum& sum, Wide a, Wide b) const {
    const Real x = real(a);
    const Real y = real(b);
    const Real high = x * y;
    sum += fused(-nearest(high, reciprocal_), q_, high) + fused(x, y, -high);
  }

  Wide finish(Sum sum) const { return leave(sum); }

 private:
  static constexpr u64 kWholeBits = 0x4330000000000000;  // 2^52
  static constexpr u64 kOneBits = 0x3ff0000000000000;

  static Real real(Wide x) { return reinterpret_cast<Real>(x | kWholeBits) - 0x1p52; }

  // The whole number nearest to a * b.
  static Real nearest(Real a, Real b) { return fused(a, b, Real{} + 0x1.8p52) - 0x1.8p52; }

  Root from_quotient(Wide quotient) const {
    const Real ratio = reinterpret_cast<Real>(quotient | kOneBits) - 1.0;
    return {nearest(ratio, q_), ratio};
  }

  // These two leave a magnitude below q.
  Real centre(Real x) const { return fused(-nearest(x, reciprocal_), q_, x); }

  Real times(Real x, Root w) const {
    const Real high = x * w.value;
    return fused(-nearest(x, w.ratio), q_, high) + fused(x, w.value, -high);
  }

  Wide residue(Real x) const {
    const Wide correction = reinterpret_cast<Wide>(x < 0) & reinterpret_cast<Wide>(q_);
    return reinterpret_cast<Wide>(x + reinterpret_cast<Real>(correction) + 0x1p52) ^ kWholeBits;
  }

  Real q_;
  Real reciprocal_;
  const u64* roots_;
  u64 scale_;
};

}  // namespace
}  // namespace blindfetch
