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

std::atomic<const WideKernels*>& chosen_wide() {
  static std::atomic<const WideKernels*> set{supported_wide_kernels().back()};
  return set;
}

}  // namespace

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> sets{&kPortableKernels};
#if defined(__x86_64__)
  // These also check that the operating system saves the wide registers.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return sets;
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

std::vector<const WideKernels*> supported_wide_kernels() {
  std::vector<const WideKernels*> sets{&kPortableWideKernels};
#if defined(__x86_64__)
  const size_t levels = supported_kernels().size();
  if (levels > 1) sets.push_back(&kAvx2WideKernels);
  if (levels > 2) sets.push_back(&kAvx512WideKernels);
  if (levels > 2 && __builtin_cpu_supports("avx512ifma")) sets.push_back(&kIfmaWideKernels);
#elif defined(__wasm_simd128__)
  sets.push_back(&kSimd128WideKernels);
#endif
  return sets;
}

const WideKernels& wide_kernels() { return *chosen_wide().load(std::memory_order_relaxed); }

const Kernels& kernels() { return *chosen().load(std::memory_order_relaxed); }

Status cap_kernels(std::string_view isa) {
  constexpr std::array<std::string_view, 3> kCaps{"portable", "avx2", "avx512"};
  const auto* cap = std::find(kCaps.begin(), kCaps.end(), isa);
  if (cap == kCaps.end()) {
    return Error{"INVALID_ARGUMENT", "BLINDFETCH_ISA is \"" + std::string(isa) +
                                         "\"; it must be portable, avx2 or avx512."};
  }
  const auto pick = [&](const auto& sets) {
    const auto level = static_cast<size_t>(cap - kCaps.begin());
    return *cap == kCaps.back() || level >= sets.size() ? sets.back() : sets[level];
  };
  chosen() = pick(supported_kernels());
  chosen_wide() = pick(supported_wide_kernels());
  return Done{};
}

}  // namespace blindfetch
