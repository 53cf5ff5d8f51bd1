#pragma once

#include "kernels/vector/arithmetic.h"
#include "kernels/vector/narrow_field.h"
#include "kernels/vector/random.h"
#include "kernels/vector/scan.h"
#include "kernels/vector/words.h"

namespace blindfetch {
namespace {  // NOLINT(cert-dcl59-cpp)

constexpr Kernels vector_kernels(const char* name) {
  return {name,   ntt_forward, ntt_inverse, add,        subtract,  dot,      permute,  decompose,
          unpack, scan,        dot_words,   add_scaled, transpose, chacha20, gaussian, read};
}

}  // namespace
}  // namespace blindfetch
