// The headers in this folder are the one body of every vector kernel. Each instruction set's file
// defines, in an unnamed namespace, and then includes all.h:
//   kLanes, Vec (u32 lanes), Signed (i32 lanes), Wide (u64 lanes), Pair (a Vec's lanes as 2 Wides)
//   widen, wide_product, low_words, high_words, minimum, zip, unzip, repeat<N>, pick, rotate<N>
// Everything here has internal linkage, so no copy can reach a caller on another CPU.
#pragma once

#include "kernels/kernels.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

inline Vec load(const u32* from) {
  Vec v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

inline void store(void* to, Vec v) { __builtin_memcpy(to, &v, sizeof v); }

inline Vec splat(u32 x) { return Vec{} + x; }

struct Factors {
  Vec value;
  Vec quotient;
};

inline Factors splat(Factor w) { return {splat(w.value), splat(w.quotient)}; }

// [0, 2 * bound) to [0, bound).
inline Vec reduce_once(Vec x, Vec bound) { return minimum(x, x - bound); }

// x * w mod q in [0, 2q), for any x.
inline Vec multiply_lazy(Vec x, Factors w, Vec q) {
  return x * w.value - high_words(wide_product(x, w.quotient)) * q;
}

inline void accumulate(Pair& sum, Pair term) {
  sum.first += term.first;
  sum.second += term.second;
}

// Takes 64-bit lanes to [0, q).
class Reducer {
 public:
  explicit Reducer(const Prime& prime)
      : q_(splat(prime.q)), one_(splat(prime.one)), two_32_(splat(prime.two_32)) {}

  Vec operator()(Pair x) const {
    const Vec sum =
        multiply_lazy(high_words(x), two_32_, q_) + multiply_lazy(low_words(x), one_, q_);
    return reduce_once(reduce_once(sum, q_ + q_), q_);
  }

 private:
  Vec q_;
  Factors one_;
  Factors two_32_;
};

inline void add(u32* out, const u32* a, const u32* b, size_t n, u32 q) {
  for (size_t i = 0; i < n; i += kLanes) {
    store(out + i, reduce_once(load(a + i) + load(b + i), splat(q)));
  }
}

inline void subtract(u32* out, const u32* a, const u32* b, size_t n, u32 q) {
  for (size_t i = 0; i < n; i += kLanes) {
    const Vec difference = load(a + i) - load(b + i);
    store(out + i, minimum(difference, difference + q));
  }
}

inline void dot(u32* out, const u32* addend, Strided x, Strided y, size_t count, size_t n,
                const Prime& prime) {
  const Reducer reduce(prime);
  for (size_t i = 0; i < n; i += kLanes) {
    Pair sum = widen(addend != nullptr ? load(addend + i) : Vec{});
    for (size_t k = 0; k < count; ++k) {
      accumulate(sum,
                 wide_product(load(x.data + k * x.stride + i), load(y.data + k * y.stride + i)));
    }
    store(out + i, reduce(sum));
  }
}

inline void permute(u32* out, const u32* in, const u32* source, size_t n) {
  for (size_t i = 0; i < n; i += kLanes) store(out + i, pick(in, source + i));
}

inline void decompose(u32* out, const u32* in, size_t n, const DigitPlan& shared_plan) {
  const DigitPlan plan = shared_plan;  // A copy cannot alias `out`.
  const Vec q0 = splat(plan.q0);
  const Vec q1 = splat(plan.q1);
  const Factors q0_inverse = splat(plan.q0_inverse);
  const u32 half = 1U << (plan.bits - 1);
  for (size_t i = 0; i < n; i += kLanes) {
    const Vec r0 = reduce_once(load(in + i) + plan.q0 / 2, q0);
    const Vec r1 = load(in + n + i) + plan.q1 / 2;
    Pair x = wide_product(reduce_once(multiply_lazy(r1 + q1 - r0, q0_inverse, q1), q1), q0);
    accumulate(x, widen(r0));
    x = {(x.first + plan.offset) >> plan.drop, (x.second + plan.offset) >> plan.drop};
    Vec low = low_words(x);
    Vec high = high_words(x);
    u32* to = out + i;
    for (size_t k = 1;; ++k, to += 2 * n) {
      const Vec digit = (k == plan.digits ? low : low & (2 * half - 1)) - half;
      store(to, digit + q0);
      store(to + n, digit + q1);
      if (k == plan.digits) break;
      low = low >> plan.bits | high << (32 - plan.bits);
      high >>= plan.bits;
    }
  }
}

inline void unpack(u32* out, const u32* in, size_t n, u32 bits, u32 q0, u32 q1) {
  const u32 half = 1U << (bits - 1);
  for (u32 i = 0, bit = 0; i < n; i += 16, bit += bits) {
    const u32* words = in + size_t{bit} / 32 * 16;
    for (size_t lane = 0; lane < 16; lane += kLanes) {
      Vec field = load(words + lane) >> bit % 32;
      if (bit % 32 + bits > 32) field |= load(words + 16 + lane) << (32 - bit % 32);
      const Vec value = ((field & (2 * half - 1)) ^ half) - half;
      store(out + i + lane, value + q0);
      store(out + n + i + lane, value + q1);
    }
  }
}

}  // namespace
}  // namespace blindfetch
