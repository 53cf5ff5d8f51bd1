#include "tests/kernel_cases.h"
#include "tests/support.h"

namespace blindfetch {
namespace {

TEST(Kernels, EverySetGivesThePortableBytes) {
  for_each_isa([] { EXPECT_EQ(differences_from_portable(kernels()), std::vector<std::string>{}); });
}

TEST(Kernels, EveryWideSetGivesThePortableBytes) {
  for (const WideKernels* set : supported_wide_kernels()) {
    std::printf("Checking the wide kernels for %s.\n", set->name);
    EXPECT_EQ(differences_from_portable(*set), std::vector<std::string>{}) << set->name;
  }
}

TEST(Kernels, TheComparisonNoticesAWrongKernel) {
  Kernels wrong = kPortableKernels;
  wrong.add = kPortableKernels.subtract;
  EXPECT_FALSE(differences_from_portable(wrong).empty());
}

TEST(Kernels, AnUnknownCapIsRefused) { EXPECT_EQ(code_of(cap_kernels("sse")), "INVALID_ARGUMENT"); }

}  // namespace
}  // namespace blindfetch
