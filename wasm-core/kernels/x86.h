// The intrinsics, and loads that the x86 kernels share.
#pragma once

// GCC 12 warns of the undefined vectors inside its own header.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop

namespace blindfetch {

static inline __m128i load_64(const void* from) {
  return _mm_loadl_epi64(static_cast<const __m128i_u*>(from));
}

static inline __m128i load_128(const void* from) {
  return _mm_loadu_si128(static_cast<const __m128i_u*>(from));
}

static inline __m256i load_256(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i_u*>(from));
}

}  // namespace blindfetch
