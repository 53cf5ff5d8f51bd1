// The one number-theoretic transform, for every word size and instruction set. A Field supplies
// the arithmetic, in whatever lazy form suits it:
//   Word, Lane (a vector of values), Root, kLanes
//   enter(words), leave(lane), leave_scaled(lane): between residues and its own form
//   root<N>(index): roots index to index + N - 1, repeated across a vector
//   forward(x, y, root), inverse(x, y, root): butterflies; tame(x): makes room for five stages
// and zip and unzip take its Lanes.
//
// It recurses, so that most stages work in the first-level cache, and ends in registers. The
// stages within a pair of vectors use one trick for every width: zipping the pair rotates the bits
// of each element's position, which lines up the next stage's partners and leaves its roots as a
// repeated run of the ordinary table. One more zip restores the order.
#pragma once

#include "kernels/kernels.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

template <class Field>
class Transform {
 public:
  using Word = typename Field::Word;

  static void forward(Word* out, const Word* in, size_t n, const Field& field) {
    if (has_odd_stage(n)) {
      forward_pass<2, true>(out, in, n, 1, field);
    } else {
      forward_pass<4, true>(out, in, n, 1, field);
    }
  }

  static void inverse(Word* out, const Word* in, size_t n, const Field& field) {
    if (has_odd_stage(n)) {
      inverse_pass<2, true>(out, in, n, 1, field);
    } else {
      inverse_pass<4, true>(out, in, n, 1, field);
    }
  }

 private:
  using Lane = typename Field::Lane;
  static constexpr size_t kWidth = Field::kLanes;
  static constexpr size_t kLeaf = 8 * kWidth;

  static bool has_odd_stage(size_t n) { return __builtin_ctzll(n / kLeaf) % 2 == 1; }

  static Lane get(const Word* from) {
    Lane lane;
    __builtin_memcpy(&lane, from, sizeof lane);
    return lane;
  }

  template <class V>
  static void put(Word* to, V vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
  }

  struct Roots {
    [[gnu::always_inline]] Roots(const Field& f, size_t node)
        : outer(f.template root<1>(node)),
          left(f.template root<1>(2 * node)),
          right(f.template root<1>(2 * node + 1)) {}

    typename Field::Root outer, left, right;
  };

  [[gnu::always_inline]] static void forward_4(Lane& a, Lane& b, Lane& c, Lane& d, const Roots& w,
                                               const Field& f) {
    a = f.tame(a);
    f.forward(a, c, w.outer);
    f.forward(b, d, w.outer);
    f.forward(a, b, w.left);
    f.forward(c, d, w.right);
  }

  [[gnu::always_inline]] static void inverse_4(Lane& a, Lane& b, Lane& c, Lane& d, const Roots& w,
                                               const Field& f) {
    f.inverse(a, b, w.left);
    f.inverse(c, d, w.right);
    f.inverse(a, c, w.outer);
    f.inverse(b, d, w.outer);
  }

  // Four pairs at once, to hide the multiplier's latency. `node` is the first pair's.
  template <size_t N>
  [[gnu::always_inline]] static void forward_pairs(Lane (&v)[8], size_t node, const Field& f) {
#pragma GCC unroll 4
    for (size_t p = 0; p < 4; ++p) {
      if constexpr (N == 1) v[2 * p] = f.tame(v[2 * p]);
      f.forward(v[2 * p], v[2 * p + 1], f.template root<N>((node + p) * N));
      zip(v[2 * p], v[2 * p + 1]);
    }
    if constexpr (N < kWidth) forward_pairs<2 * N>(v, node, f);
  }

  template <size_t N>
  [[gnu::always_inline]] static void inverse_pairs(Lane (&v)[8], size_t node, const Field& f) {
#pragma GCC unroll 4
    for (size_t p = 0; p < 4; ++p) {
      unzip(v[2 * p], v[2 * p + 1]);
      f.inverse(v[2 * p], v[2 * p + 1], f.template root<N>((node + p) * N));
    }
    if constexpr (N > 1) inverse_pairs<N / 2>(v, node, f);
  }

  // One or two stages over a block, which splits it into Radix parts, and then each of those.
  template <size_t Radix, bool Top>
  static void forward_pass(Word* x, const Word* in, size_t size, size_t node, const Field& field) {
    const Field f = field;  // A copy cannot alias the data.
    const Roots w(f, node);
    const size_t part = size / Radix;
    for (size_t i = 0; i < part; i += kWidth) {
      Lane v[4];
#pragma GCC unroll 4
      for (size_t k = 0; k < Radix; ++k)
        v[k] = Top ? f.enter(in + k * part + i) : get(in + k * part + i);
      if constexpr (Radix == 2) f.forward(v[0], v[1], w.outer);
      if constexpr (Radix == 4) forward_4(v[0], v[1], v[2], v[3], w, f);
#pragma GCC unroll 4
      for (size_t k = 0; k < Radix; ++k) put(x + k * part + i, v[k]);
    }
    for (size_t child = Radix * node; child < Radix * (node + 1); ++child, x += part) {
      if (part > kLeaf) {
        forward_pass<4, false>(x, x, part, child, field);
        continue;
      }
      Lane v[8];
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) v[k] = get(x + k * kWidth);
      const Roots leaf(f, child);
      forward_4(v[0], v[2], v[4], v[6], leaf, f);
      forward_4(v[1], v[3], v[5], v[7], leaf, f);
      forward_pairs<1>(v, 4 * child, f);
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) put(x + k * kWidth, f.leave(v[k]));
    }
  }

  template <size_t Radix, bool Top>
  static void inverse_pass(Word* x, const Word* in, size_t size, size_t node, const Field& field) {
    const Field f = field;
    const size_t part = size / Radix;
    for (size_t at = 0, child = Radix * node; at < size; at += part, ++child) {
      if (part > kLeaf) {
        inverse_pass<4, false>(x + at, in + at, part, child, field);
        continue;
      }
      Lane v[8];
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) v[k] = f.enter(in + at + k * kWidth);
      inverse_pairs<kWidth>(v, 4 * child, f);
      const Roots leaf(f, child);
      inverse_4(v[0], v[2], v[4], v[6], leaf, f);
      inverse_4(v[1], v[3], v[5], v[7], leaf, f);
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k) put(x + at + k * kWidth, v[k]);
    }
    const Roots w(f, node);
    for (size_t i = 0; i < part; i += kWidth) {
      Lane v[4];
#pragma GCC unroll 4
      for (size_t k = 0; k < Radix; ++k) v[k] = get(x + k * part + i);
      if constexpr (Radix == 2) f.inverse(v[0], v[1], w.outer);
      if constexpr (Radix == 4) inverse_4(v[0], v[1], v[2], v[3], w, f);
#pragma GCC unroll 4
      for (size_t k = 0; k < Radix; ++k) {
        if constexpr (Top) put(x + k * part + i, f.leave_scaled(v[k]));
        if constexpr (!Top) put(x + k * part + i, v[k]);
      }
    }
  }
};

}  // namespace
}  // namespace blindfetch
