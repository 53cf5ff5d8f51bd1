#include "tests/comparison.h"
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

TEST(Kernels, EveryByteSetGivesThePortableBytes) {
  for (const ByteKernels* set : supported_byte_kernels()) {
    std::printf("Checking the byte kernels for %s.\n", set->name);
    std::vector<std::string> differences;
    for (const Fill fill : {Fill::kRandom, Fill::kZero, Fill::kTop}) {
      Comparison<ByteKernels, u32> c(kPortableByteKernels, *set, fill, differences);
      // With the top fill, the flips make every byte -128 or 127, and the limbs as large as can be.
      for (const u32 flip : {0U, 0x7f7f7f7fU, 0x80808080U, 0x7fff7fffU}) {
        for (const size_t quads : {1, 3, 1024}) {
          auto table = c.words(kByteStreams * quads * kTileColumns, u64{1} << 32);
          auto vector = c.words(4 * quads, u64{1} << 32);
          for (u32& word : table) word ^= flip;
          for (u32& word : vector) word ^= flip;
          c.check("multiply", c.words(kByteStreams * kTileColumns, 1000),
                  [&](const ByteKernels& k, u32* out) {
                    std::vector<u32> spread(vector.size());
                    k.spread(spread.data(), vector.data(), vector.size());
                    u32* sums[kByteStreams];
                    const u32* tiles[kByteStreams];
                    for (size_t s = 0; s < kByteStreams; ++s) {
                      sums[s] = out + s * kTileColumns;
                      tiles[s] = &table[s * quads * kTileColumns];
                    }
                    k.multiply(sums, tiles, quads, spread.data());
                  });
        }
      }
    }
    EXPECT_EQ(differences, std::vector<std::string>{}) << set->name;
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
