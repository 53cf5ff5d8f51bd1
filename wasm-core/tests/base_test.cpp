#include <atomic>

#include "base/secret.h"
#include "tests/support.h"

namespace blindfetch {
namespace {

TEST(Bits, PackLeastSignificantFirst) {
  Bytes packed(24);
  pack_bits(packed.data(), 16, 12, [](size_t i) { return i < 2 ? u64{0xabc} + 0x111 * i : 0; });
  EXPECT_EQ(Bytes(packed.begin(), packed.begin() + 4), (Bytes{0xbc, 0xda, 0xbc, 0x00}));
}

TEST(Bits, EveryWidthComesBack) {
  for (unsigned bits = 1; bits <= 56; ++bits) {
    std::mt19937_64 random(bits);
    std::vector<u64> values(128);
    for (u64& value : values) value = random() & low_mask(bits);
    Bytes packed(values.size() * bits / 8);
    pack_bits(packed.data(), values.size(), bits, [&](size_t i) { return values[i]; });
    std::vector<u64> unpacked;
    unpack_bits(packed.data(), values.size(), bits, [&](size_t, u64 v) { unpacked.push_back(v); });
    EXPECT_EQ(unpacked, values) << bits << " bits";
  }
}

TEST(Secrets, DivisionAndMasksAgreeWithTheOperators) {
  for (u64 seed = 0; seed < 2000; ++seed) {
    std::mt19937_64 random(seed);
    const u64 x = random() >> seed % 64;
    const u64 divisor = (random() >> 3 >> random() % 61) + 1;
    const auto [quotient, remainder] = divide_secret(x, divisor);
    EXPECT_EQ(quotient, x / divisor) << "seed " << seed;
    EXPECT_EQ(remainder, x % divisor) << "seed " << seed;
    EXPECT_EQ(mask_if_equal(x, x), ~u64{0});
    EXPECT_EQ(mask_if_equal(x, x ^ u64{1} << seed % 64), 0U);
  }
}

TEST(ThreadPool, RunsEachIndexOnceForConcurrentCallers) {
  ThreadPool pool(3);
  std::vector<std::atomic<int>> visits(100);
  const auto call = [&] {
    for (int i = 0; i < 200; ++i) pool.for_each(visits.size(), [&](size_t at) { ++visits[at]; });
  };
  std::thread other(call);
  call();
  other.join();
  for (const auto& count : visits) EXPECT_EQ(count, 400);
}

TEST(ThreadPool, PassesOnAnException) {
  ThreadPool pool(2);
  EXPECT_THROW(pool.for_each(50, [](size_t) { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST(Parameters, RefuseWhatIsNotNamedWholeNumbers) {
  EXPECT_EQ(must(Parameters::parse("a=1,b=22")).get("b"), 22U);
  for (const char* text : {"a", "a=", "a=-1", "a=1.5", "a=1,,b=2", "a=99999999999999999999"}) {
    EXPECT_EQ(code_of(Parameters::parse(text)), "PARAMETERS_REFUSED") << text;
  }
}

}  // namespace
}  // namespace blindfetch
