// Transforms modulo a prime below 2^28, with Harvey's lazy butterflies ("Faster arithmetic for
// number-theoretic transforms").
#pragma once

#include "kernels/vector/arithmetic.h"
#include "kernels/vector/ntt.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

struct NarrowField {
  using Word = u32;
  using Lane = Vec;
  using Root = Factors;
  static constexpr size_t kLanes = blindfetch::kLanes;

  template <size_t N>
  Root root(size_t index) const {
    return {repeat<N>(roots + index), repeat<N>(quotients + index)};
  }

  static Lane enter(const Word* from) { return load(from); }

  // Forward values stay below 8q between passes, and below 14q in the last one.
  Lane tame(Lane x) const { return reduce_once(x, q << 2); }

  // Raises the bound on x by 2q; y may be anything.
  void forward(Lane& x, Lane& y, Root w) const {
    const Vec product = multiply_lazy(y, w, q);
    y = x + (q + q) - product;
    x += product;
  }

  Vec leave(Lane x) const {
    return reduce_once(reduce_once(tame(reduce_once(x, q << 3)), q + q), q);
  }

  // Keeps both below 2q.
  void inverse(Lane& x, Lane& y, Root w) const {
    const Vec difference = x + (q + q) - y;
    x = reduce_once(x + y, q + q);
    y = multiply_lazy(difference, w, q);
  }

  Vec leave_scaled(Lane x) const { return reduce_once(multiply_lazy(x, splat(scale), q), q); }

  Vec q;
  const u32* roots;
  const u32* quotients;
  Factor scale;
};

inline void ntt_forward(u32* x, const NttPlan& plan) {
  const NarrowField field{splat(plan.prime.q), plan.forward, plan.forward_quotients, {}};
  Transform<NarrowField>::forward(x, x, plan.n, field);
}

inline void ntt_inverse(u32* x, const NttPlan& plan) {
  const NarrowField field{splat(plan.prime.q), plan.inverse, plan.inverse_quotients,
                          plan.n_inverse};
  Transform<NarrowField>::inverse(x, x, plan.n, field);
}

}  // namespace
}  // namespace blindfetch
