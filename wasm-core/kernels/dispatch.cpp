#include "kernels/dispatch.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace blindfetch {
namespace {

#if defined(__x86_64__)
// These also check that the operating system saves the wide registers.
bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}
#endif

template <class Set, std::vector<const Set*> (*Supported)()>
struct Choice {
  static std::atomic<const Set*>& chosen() {
    static std::atomic<const Set*> set{Supported().back()};
    return set;
  }

  static void cap(size_t level) {
    const auto sets = Supported();
    chosen() = sets[std::min(level, sets.size() - 1)];
  }
};

using Narrow = Choice<Kernels, supported_kernels>;
using Wide = Choice<WideKernels, supported_wide_kernels>;
using Byte = Choice<ByteKernels, supported_byte_kernels>;

}  // namespace

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> sets{&kPortableKernels};
#if defined(__x86_64__)
  if (has_avx2()) sets.push_back(&kAvx2Kernels);
  if (has_avx512()) sets.push_back(&kAvx512Kernels);
#elif defined(__wasm_simd128__)
  sets.push_back(&kSimd128Kernels);
#endif
  return sets;
}

std::vector<const WideKernels*> supported_wide_kernels() {
  std::vector<const WideKernels*> sets{&kPortableWideKernels};
#if defined(__x86_64__)
  if (has_avx2()) sets.push_back(&kAvx2WideKernels);
  if (has_avx512()) sets.push_back(&kAvx512WideKernels);
  if (has_avx512() && __builtin_cpu_supports("avx512ifma")) sets.push_back(&kIfmaWideKernels);
#elif defined(__wasm_simd128__)
  sets.push_back(&kSimd128WideKernels);
#endif
  return sets;
}

std::vector<const ByteKernels*> supported_byte_kernels() {
  std::vector<const ByteKernels*> sets{&kPortableByteKernels};
#if defined(__x86_64__)
  if (has_avx2()) sets.push_back(&kAvx2ByteKernels);
  if (has_avx512()) sets.push_back(&kAvx512ByteKernels);
  if (has_avx512() && __builtin_cpu_supports("avx512vnni")) sets.push_back(&kVnniByteKernels);
#endif
  return sets;
}

const Kernels& kernels() { return *Narrow::chosen().load(std::memory_order_relaxed); }
const WideKernels& wide_kernels() { return *Wide::chosen().load(std::memory_order_relaxed); }
const ByteKernels& byte_kernels() { return *Byte::chosen().load(std::memory_order_relaxed); }

Status cap_kernels(std::string_view isa) {
  constexpr std::array<std::string_view, 4> kCaps{"portable", "avx2", "avx512-plain", "avx512"};
  const auto* cap = std::find(kCaps.begin(), kCaps.end(), isa);
  if (cap == kCaps.end()) {
    return Error{"INVALID_ARGUMENT", "BLINDFETCH_ISA is \"" + std::string(isa) +
                                         "\"; it must be portable, avx2, avx512-plain or avx512."};
  }
  const auto level = static_cast<size_t>(cap - kCaps.begin());
  Narrow::cap(level);
  Wide::cap(level);
  Byte::cap(level);
  return Done{};
}

}  // namespace blindfetch
