#include "kernels/dispatch.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace blindfetch {
namespace {

std::atomic<const Kernels*>& chosen() {
  static std::atomic<const Kernels*> set{supported_kernels().back()};
  return set;
}

}  // namespace

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> sets{&kPortableKernels};
#if defined(__x86_64__)
  // These also check that the operating system saves the wide registers.
  if (!__builtin_cpu_supports("avx2")) return sets;
  sets.push_back(&kAvx2Kernels);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back(&kAvx512Kernels);
  }
#elif defined(__wasm_simd128__)
  sets.push_back(&kSimd128Kernels);
#endif
  return sets;
}

const Kernels& kernels() { return *chosen().load(std::memory_order_relaxed); }

Status cap_kernels(std::string_view isa) {
  constexpr std::array<std::string_view, 3> kCaps{"portable", "avx2", "avx512"};
  const auto* cap = std::find(kCaps.begin(), kCaps.end(), isa);
  if (cap == kCaps.end()) {
    return Error{"INVALID_ARGUMENT", "BLINDFETCH_ISA is \"" + std::string(isa) +
                                         "\"; it must be portable, avx2 or avx512."};
  }
  const auto sets = supported_kernels();
  chosen() = sets[std::min(static_cast<size_t>(cap - kCaps.begin()), sets.size() - 1)];
  return Done{};
}

}  // namespace blindfetch
