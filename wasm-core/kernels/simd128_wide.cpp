// Wide residues with SIMD128, which has no fused multiply-add: doubles estimate each quotient, and
// 64-bit products give the remainder exactly. Values are signed.
#include <wasm_simd128.h>

#include "kernels/kernels.h"

namespace blindfetch {
namespace {

constexpr size_t kLanes = 2;
using Wide [[gnu::vector_size(16)]] = u64;
using Real [[gnu::vector_size(16)]] = double;

Wide load(const u64* from) { return reinterpret_cast<Wide>(wasm_v128_load(from)); }
Wide load(const u32* from) { return reinterpret_cast<Wide>(wasm_u64x2_load32x2(from)); }

void zip(Wide& x, Wide& y) {
  const Wide first = __builtin_shufflevector(x, y, 0, 2);
  y = __builtin_shufflevector(x, y, 1, 3);
  x = first;
}

void unzip(Wide& x, Wide& y) { zip(x, y); }

class WideField {
 public:
  using Word = u64;
  using Lane = Wide;
  using Sum = Wide;
  struct Root {
    Wide value;
    Real ratio;  // value / q
  };
  static constexpr size_t kLanes = blindfetch::kLanes;

  explicit WideField(const WidePrime& prime, const u64* roots = nullptr, u64 scale = 0)
      : q_(Wide{} + prime.q),
        reciprocal_(Real{} + prime.reciprocal),
        roots_(roots),
        scale_(scale) {}

  template <size_t N>
  Root root(size_t index) const {
    return from_quotient(N == 1 ? Wide{} + roots_[index] : load(roots_ + index));
  }

  static Lane enter(const Word* from) { return load(from); }

  // A stage adds less than q to a magnitude, so no length needs a reduction on the way.
  static Lane tame(Lane x) { return x; }

  void forward(Lane& x, Lane& y, Root w) const {
    const Wide product = times(y, w);
    y = x - product;
    x += product;
  }

  void inverse(Lane& x, Lane& y, Root w) const {
    const Wide difference = x - y;
    x = centre(x + y);
    y = times(difference, w);
  }

  Wide leave(Lane x) const { return residue(centre(x)); }
  Wide leave_scaled(Lane x) const { return residue(times(x, from_quotient(Wide{} + scale_))); }

  static Sum start(Wide x) { return x; }
  void add_product(Sum& sum, Wide a, Wide b) const { sum += times(a, {b, real(b) * reciprocal_}); }
  Wide finish(Sum sum) const { return leave(sum); }

 private:
  static constexpr u64 kWholeBits = 0x4338000000000000;  // 1.5 * 2^52

  static Real real(Wide x) { return reinterpret_cast<Real>(x + kWholeBits) - 0x1.8p52; }
  static Wide nearest(Real x) { return reinterpret_cast<Wide>(x + 0x1.8p52) - kWholeBits; }

  Root from_quotient(Wide quotient) const {
    const Real ratio = reinterpret_cast<Real>(quotient | 0x3ff0000000000000) - 1.0;
    return {nearest(ratio * real(q_)), ratio};
  }

  // These two leave a magnitude below q.
  Wide centre(Wide x) const { return x - nearest(real(x) * reciprocal_) * q_; }
  Wide times(Wide x, Root w) const { return x * w.value - nearest(real(x) * w.ratio) * q_; }

  Wide residue(Wide x) const { return x + ((Wide{} - (x >> 63)) & q_); }

  Wide q_;
  Real reciprocal_;
  const u64* roots_;
  u64 scale_;
};

}  // namespace
}  // namespace blindfetch

#include "kernels/vector/wide.h"

constinit const blindfetch::WideKernels blindfetch::kSimd128WideKernels =
    wide_vector_kernels("simd128");
