// Harvey's lazy butterflies ("Faster arithmetic for number-theoretic transforms").
//
// The stages whose butterflies lie within a pair of vectors use one trick for every width: zipping
// the pair rotates the bits of each element's position, which lines up the next stage's partners
// and leaves its roots as a repeated run of the ordinary table. One more zip restores the order.
#pragma once

#include "kernels/vector/arithmetic.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

// Pairs of vectors in flight at once, to hide the multiplier's latency.
inline constexpr size_t kPairs = 4;

struct Roots {
  const u32* values;
  const u32* quotients;

  template <size_t N = 1>
  Factors at(size_t index) const {
    return {repeat<N>(values + index), repeat<N>(quotients + index)};
  }
};

// Raises the bound on x by 2q; y may be anything.
inline void forward_butterfly(Vec& x, Vec& y, Factors w, Vec q) {
  const Vec product = multiply_lazy(y, w, q);
  y = x + (q + q) - product;
  x += product;
}

// Keeps both below 2q.
inline void inverse_butterfly(Vec& x, Vec& y, Factors w, Vec q) {
  const Vec difference = x + (q + q) - y;
  x = reduce_once(x + y, q + q);
  y = multiply_lazy(difference, w, q);
}

// `node` is the index of the root for the first pair's widest stage.
template <size_t N>
[[gnu::always_inline]] inline void forward_within(Vec (&v)[2 * kPairs], Roots roots, size_t node,
                                                  Vec q) {
#pragma GCC unroll 4
  for (size_t p = 0; p < kPairs; ++p) {
    forward_butterfly(v[2 * p], v[2 * p + 1], roots.at<N>((node + p) * N), q);
    zip(v[2 * p], v[2 * p + 1]);
  }
  if constexpr (N < kLanes) forward_within<2 * N>(v, roots, node, q);
}

template <size_t N>
[[gnu::always_inline]] inline void inverse_within(Vec (&v)[2 * kPairs], Roots roots, size_t node,
                                                  Vec q) {
#pragma GCC unroll 4
  for (size_t p = 0; p < kPairs; ++p) {
    unzip(v[2 * p], v[2 * p + 1]);
    inverse_butterfly(v[2 * p], v[2 * p + 1], roots.at<N>((node + p) * N), q);
  }
  if constexpr (N > 1) inverse_within<N / 2>(v, roots, node, q);
}

// Two stages per pass over each of `blocks` blocks. Values stay below 8q.
inline void forward_two_stages(u32* x, size_t n, size_t blocks, Roots roots, Vec q) {
  const size_t quarter = n / blocks / 4;
  for (size_t node = blocks; node < 2 * blocks; ++node, x += 4 * quarter) {
    const Factors outer = roots.at(node);
    const Factors left = roots.at(2 * node);
    const Factors right = roots.at(2 * node + 1);
    for (u32* at = x; at < x + quarter; at += kLanes) {
      Vec a = reduce_once(load(at), q << 2);
      Vec b = load(at + quarter);
      Vec c = load(at + 2 * quarter);
      Vec d = load(at + 3 * quarter);
      forward_butterfly(a, c, outer, q);
      forward_butterfly(b, d, outer, q);
      forward_butterfly(a, b, left, q);
      forward_butterfly(c, d, right, q);
      store(at, a);
      store(at + quarter, b);
      store(at + 2 * quarter, c);
      store(at + 3 * quarter, d);
    }
  }
}

inline void inverse_two_stages(u32* x, size_t n, size_t blocks, Roots roots, Vec q) {
  const size_t quarter = n / blocks / 4;
  for (size_t node = blocks; node < 2 * blocks; ++node, x += 4 * quarter) {
    const Factors outer = roots.at(node);
    const Factors left = roots.at(2 * node);
    const Factors right = roots.at(2 * node + 1);
    for (u32* at = x; at < x + quarter; at += kLanes) {
      Vec a = load(at);
      Vec b = load(at + quarter);
      Vec c = load(at + 2 * quarter);
      Vec d = load(at + 3 * quarter);
      inverse_butterfly(a, b, left, q);
      inverse_butterfly(c, d, right, q);
      inverse_butterfly(a, c, outer, q);
      inverse_butterfly(b, d, outer, q);
      store(at, a);
      store(at + quarter, b);
      store(at + 2 * quarter, c);
      store(at + 3 * quarter, d);
    }
  }
}

inline void ntt_forward(u32* x, const NttPlan& plan) {
  const size_t n = plan.n;
  const size_t pairs = n / (2 * kLanes);
  const Vec q = splat(plan.prime.q);
  const Roots roots{plan.forward, plan.forward_quotients};
  size_t blocks = 1;
  if (__builtin_ctzll(pairs) % 2 == 1) {
    const Factors w = roots.at(blocks++);
    for (size_t i = 0; i < n / 2; i += kLanes) {
      Vec a = load(x + i);
      Vec b = load(x + n / 2 + i);
      forward_butterfly(a, b, w, q);
      store(x + i, a);
      store(x + n / 2 + i, b);
    }
  }
  for (; blocks < pairs; blocks *= 4) forward_two_stages(x, n, blocks, roots, q);
  for (size_t node = pairs; node < 2 * pairs; node += kPairs, x += 2 * kPairs * kLanes) {
    Vec v[2 * kPairs];
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * kPairs; ++i) {
      v[i] = i % 2 == 0 ? reduce_once(load(x + i * kLanes), q << 2) : load(x + i * kLanes);
    }
    forward_within<1>(v, roots, node, q);  // At most five stages: below 14q.
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * kPairs; ++i) {
      const Vec below_4q = reduce_once(reduce_once(v[i], q << 3), q << 2);
      store(x + i * kLanes, reduce_once(reduce_once(below_4q, q + q), q));
    }
  }
}

inline void ntt_inverse(u32* x, const NttPlan& plan) {
  const size_t n = plan.n;
  const size_t pairs = n / (2 * kLanes);
  const Vec q = splat(plan.prime.q);
  const Roots roots{plan.inverse, plan.inverse_quotients};
  u32* at = x;
  for (size_t node = pairs; node < 2 * pairs; node += kPairs, at += 2 * kPairs * kLanes) {
    Vec v[2 * kPairs];
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * kPairs; ++i) v[i] = load(at + i * kLanes);
    inverse_within<kLanes>(v, roots, node, q);
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * kPairs; ++i) store(at + i * kLanes, v[i]);
  }
  for (size_t blocks = pairs / 4; blocks > 0; blocks /= 4)
    inverse_two_stages(x, n, blocks, roots, q);
  const bool stage_left = __builtin_ctzll(pairs) % 2 == 1;
  const Factors w = roots.at(1);
  const Factors scale = splat(plan.n_inverse);
  for (size_t i = 0; i < n / 2; i += kLanes) {
    Vec a = load(x + i);
    Vec b = load(x + n / 2 + i);
    if (stage_left) inverse_butterfly(a, b, w, q);
    store(x + i, reduce_once(multiply_lazy(a, scale, q), q));
    store(x + n / 2 + i, reduce_once(multiply_lazy(b, scale, q), q));
  }
}

}  // namespace
}  // namespace blindfetch
