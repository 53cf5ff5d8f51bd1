// The plain loops, which define what every kernel returns.
#include <bit>
#include <utility>

#include "kernels/kernels.h"
#include "kernels/scalar.h"

namespace blindfetch {
namespace {

void ntt_forward(u32* x, const NttPlan& plan) {
  const u32 q = plan.prime.q;
  for (size_t i = 0; i < plan.n; ++i) x[i] = reduce_once(x[i], q);
  for (size_t blocks = 1, half = plan.n / 2; half > 0; blocks *= 2, half /= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const Factor w{plan.forward[blocks + block], plan.forward_quotients[blocks + block]};
      u32* low = x + 2 * half * block;
      for (size_t i = 0; i < half; ++i) {
        const u32 product = multiply(low[i + half], w, q);
        low[i + half] = reduce_once(low[i] + q - product, q);
        low[i] = reduce_once(low[i] + product, q);
      }
    }
  }
}

void ntt_inverse(u32* x, const NttPlan& plan) {
  const u32 q = plan.prime.q;
  for (size_t blocks = plan.n / 2, half = 1; blocks > 0; blocks /= 2, half *= 2) {
    for (size_t block = 0; block < blocks; ++block) {
      const Factor w{plan.inverse[blocks + block], plan.inverse_quotients[blocks + block]};
      u32* low = x + 2 * half * block;
      for (size_t i = 0; i < half; ++i) {
        const u32 difference = low[i] + q - low[i + half];
        low[i] = reduce_once(low[i] + low[i + half], q);
        low[i + half] = multiply(difference, w, q);
      }
    }
  }
  for (size_t i = 0; i < plan.n; ++i) x[i] = multiply(x[i], plan.n_inverse, q);
}

void add(u32* out, const u32* a, const u32* b, size_t n, u32 q) {
  for (size_t i = 0; i < n; ++i) out[i] = reduce_once(a[i] + b[i], q);
}

void subtract(u32* out, const u32* a, const u32* b, size_t n, u32 q) {
  for (size_t i = 0; i < n; ++i) out[i] = reduce_once(a[i] + q - b[i], q);
}

void dot(u32* out, const u32* addend, Strided x, Strided y, size_t count, size_t n,
         const Prime& prime) {
  for (size_t i = 0; i < n; ++i) {
    u64 sum = addend != nullptr ? addend[i] : 0;
    for (size_t k = 0; k < count; ++k) {
      sum += u64{x.data[k * x.stride + i]} * y.data[k * y.stride + i];
    }
    out[i] = reduce(sum, prime);
  }
}

void permute(u32* out, const u32* in, const u32* source, size_t n) {
  for (size_t i = 0; i < n; ++i) out[i] = in[source[i]];
}

void decompose(u32* out, const u32* in, size_t n, const DigitPlan& plan) {
  const u32 half = 1U << (plan.bits - 1);
  for (size_t i = 0; i < n; ++i) {
    // (q - 1) / 2 is (p - 1) / 2 modulo each prime p.
    const u32 r0 = reduce_once(in[i] + plan.q0 / 2, plan.q0);
    const u32 r1 = reduce_once(in[n + i] + plan.q1 / 2, plan.q1);
    u64 rest = (compose(r0, r1, plan.q0, plan.q1, plan.q0_inverse) + plan.offset) >> plan.drop;
    for (size_t k = 0; k < plan.digits; ++k, rest >>= plan.bits) {
      const auto digit = static_cast<u32>(k + 1 == plan.digits ? rest : rest & (2 * half - 1));
      out[2 * k * n + i] = digit - half + plan.q0;
      out[(2 * k + 1) * n + i] = digit - half + plan.q1;
    }
  }
}

void unpack(u32* out, const u32* in, size_t n, u32 bits, u32 q0, u32 q1) {
  const u32 half = 1U << (bits - 1);
  for (size_t i = 0; i < n; ++i) {
    const size_t bit = i / 16 * bits;
    const u32* word = in + bit / 32 * 16 + i % 16;
    u32 field = word[0] >> bit % 32;
    if (bit % 32 + bits > 32) field |= word[16] << (32 - bit % 32);
    const u32 value = ((field & (2 * half - 1)) ^ half) - half;
    out[i] = value + q0;
    out[n + i] = value + q1;
  }
}

void scan(u32* sums, const u32* table, const u32* query, size_t groups, size_t columns,
          const Prime& prime) {
  for (size_t column = 0; column < columns; ++column, sums += 2 * kTileSlots) {
    u64 wide[2 * kTileSlots];
    for (size_t i = 0; i < 2 * kTileSlots; ++i) wide[i] = sums[i];
    const u32* factors = query;
    for (size_t group = 0; group < groups; ++group, table += kGroupWords) {
      u32 eighth[kTileSlots] = {};
      for (size_t entry = 0; entry < kGroupEntries; ++entry, factors += 2 * kTileSlots) {
        for (size_t slot = 0; slot < kTileSlots; ++slot) {
          u32 residue = eighth[slot];
          if (entry < 7) {
            const u32 word = table[entry * kTileSlots + slot];
            residue = word & 0x0fffffff;
            eighth[slot] |= word >> 28 << (4 * entry);
          }
          wide[slot] += u64{residue} * factors[slot];
          wide[kTileSlots + slot] += u64{residue} * factors[kTileSlots + slot];
        }
      }
    }
    for (size_t i = 0; i < 2 * kTileSlots; ++i) sums[i] = reduce(wide[i], prime);
  }
}

u32 dot_words(const u32* a, const u32* b, size_t n) {
  u32 sum = 0;
  for (size_t i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

void add_scaled(u32* out, const u32* x, u32 factor, size_t n) {
  for (size_t i = 0; i < n; ++i) out[i] += factor * x[i];
}

void transpose(u32* matrix, size_t n, size_t stride, size_t stripe) {
  for (size_t column = 16 * stripe; column < n; ++column) {
    for (size_t row = 16 * stripe; row < 16 * stripe + 16 && row < column; ++row) {
      std::swap(matrix[row * stride + column], matrix[column * stride + row]);
    }
  }
}

void quarter_round(u32& a, u32& b, u32& c, u32& d) {
  d = std::rotl(d ^ (a += b), 16);
  b = std::rotl(b ^ (c += d), 12);
  d = std::rotl(d ^ (a += b), 8);
  b = std::rotl(b ^ (c += d), 7);
}

void chacha20(u32* out, const u32* state) {
  for (u32 block = 0; block < kStreamBlocks; ++block) {
    u32 x[16];
    for (size_t w = 0; w < 16; ++w) x[w] = state[w];
    x[12] += block;
    for (int round = 0; round < 10; ++round) {
      quarter_round(x[0], x[4], x[8], x[12]);
      quarter_round(x[1], x[5], x[9], x[13]);
      quarter_round(x[2], x[6], x[10], x[14]);
      quarter_round(x[3], x[7], x[11], x[15]);
      quarter_round(x[0], x[5], x[10], x[15]);
      quarter_round(x[1], x[6], x[11], x[12]);
      quarter_round(x[2], x[7], x[8], x[13]);
      quarter_round(x[3], x[4], x[9], x[14]);
    }
    x[12] += block;
    for (size_t w = 0; w < 16; ++w) out[w * kStreamBlocks + block] = x[w] + state[w];
  }
}

void gaussian(i32* out, const u32* high, const u32* low, size_t n, const Threshold* thresholds,
              size_t count) {
  const auto join = [](u32 top, u32 bottom) { return u64{top} << 31 | bottom; };
  for (size_t i = 0; i < n; ++i) {
    const u64 draw = join(high[i] >> 1, low[i] >> 1);
    u32 magnitude = 0;
    for (size_t k = 0; k < count; ++k) {
      magnitude += static_cast<u32>((join(thresholds[k].high, thresholds[k].low) - draw) >> 63);
    }
    const u32 negative = 0 - (low[i] & 1);
    out[i] = static_cast<i32>((magnitude ^ negative) - negative);
  }
}

u32 read(const u32* data, size_t n, size_t streams) {
  const size_t run = n / streams;
  u32 sum = 0;
  for (size_t at = 0; at < run; at += 64) {
    for (size_t stream = 0; stream < streams; ++stream) {
      for (size_t i = 0; i < 64; ++i) sum ^= data[stream * run + at + i];
    }
  }
  return sum;
}

}  // namespace

const Kernels kPortableKernels{"portable", ntt_forward, ntt_inverse, add,  subtract,  dot,
                               permute,    decompose,   unpack,      scan, dot_words, add_scaled,
                               transpose,  chacha20,    gaussian,    read};

}  // namespace blindfetch
