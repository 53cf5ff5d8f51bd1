// Measured noise against the model, from both sides: too little noise would be a privacy bug.
#include <cmath>

#include "random/samplers.h"
#include "rlwe/secret_key.h"
#include "spiral/expand.h"
#include "spiral/noise.h"
#include "spiral/whitening.h"
#include "tests/support.h"

namespace blindfetch::spiral {
namespace {

struct Moments {
  void add(double x) {
    squares += x * x;
    fourths += x * x * x * x;
    ++count;
  }
  double variance() const { return squares / count; }
  double kurtosis() const { return fourths / count / (variance() * variance()); }

  double squares = 0;
  double fourths = 0;
  double count = 0;
};

void add_coefficients(Moments& moments, const CoeffPoly& poly, size_t from = 0) {
  for (size_t i = from; i < kDegree; ++i) {
    moments.add(static_cast<double>(centred_coefficient(poly, i)));
  }
}

// Adds the error of each coefficient of the reply for `row`, a block of one row.
void add_reply_noise(Moments& moments, Deployment& d, const Params& p, u64 row) {
  const Bytes reply = must(d.answer(must(d.client->query(row, d.random)).message));
  const SecretKey key = must(SecretKey::restore(d.client->save_secret()));
  Bytes plaintext = d.row(row);
  whiten(plaintext, row, 0);
  std::vector<u32> phase(kDegree);
  key.switched_phase(phase.data(), reply.data(), p.reply);
  const u32 spare = 32 - p.reply.mask_bits;
  unpack_bits(plaintext.data(), kDegree, p.plaintext_bits, [&](size_t i, u64 value) {
    const u32 exact = static_cast<u32>(value) << (32 - p.plaintext_bits);
    moments.add(static_cast<i32>((phase[i] << spare) - exact) >> spare);
  });
}

TEST(SpiralNoise, SecretsKeysAndQueriesCarryTheFullError) {
  Deployment d("spiral", {500, 3072}, Bytes(size_t{500} * 3072), 1);
  const Params p = must(Params::validate(d.shape, d.parameters));
  Moments secrets;
  Moments key_errors;
  Moments query_errors;
  for (int trial = 0; trial < 32; ++trial) {
    d.renew_keys();
    const SecretKey key = must(SecretKey::restore(d.client->save_secret()));
    CoeffPoly phase;
    to_coeff(phase, key.poly());
    add_coefficients(secrets, phase);

    std::vector<Ciphertext> rows(p.key_count());
    must(read_seeded(rows, d.upload, "keys"));
    // A row of round 0 encodes -t(s) * weight; adding that back leaves its error.
    const u32 digit = trial % p.expansion[0].digits;
    NttPoly image;
    NttPoly weight;
    Automorphism(round_power(0)).apply(image, key.poly());
    set_constant(weight, make_scalar(p.expansion[0].weight(digit)));
    multiply(rows[digit].body, image, weight, &rows[digit].body);
    key.phase(phase, rows[digit]);
    add_coefficients(key_errors, phase);

    must(read_seeded({rows.data(), 1}, must(d.client->query(trial, d.random)).message, "query"));
    key.phase(phase, rows[0]);
    add_coefficients(query_errors, phase, p.leaves);
  }
  // About 65,000 samples each: the standard error is under 0.006.
  for (const Moments& moments : {secrets, key_errors, query_errors}) {
    EXPECT_NEAR(moments.variance() / kGaussianVariance, 1, 0.03);
  }
}

TEST(SpiralNoise, ExpansionAgreesWithTheModel) {
  Deployment d("spiral", {4000, 3072}, Bytes(), 2);
  const Params p = must(Params::validate(d.shape, d.parameters));
  Moments ratios;
  for (int trial = 0; trial < 4; ++trial) {
    d.renew_keys();
    const SecretKey key = must(SecretKey::restore(d.client->save_secret()));
    std::vector<Ciphertext> keys(p.key_count());
    std::vector<Ciphertext> leaves(p.leaves);
    must(read_seeded(keys, d.upload, "keys"));
    must(read_seeded({leaves.data(), 1}, must(d.client->query(0, d.random)).message, "query"));
    expand_coefficients(p, keys, leaves, d.pool);
    for (size_t leaf = 0; leaf < p.leaves; ++leaf) {
      if (leaf == p.bit_leaves) continue;  // The only leaf that is not zero for row 0.
      CoeffPoly phase;
      key.phase(phase, leaves[leaf]);
      const double deviation = std::sqrt(noise::leaf_variance(p, p.depth(leaf)));
      for (size_t i = 0; i < kDegree; ++i) {
        ratios.add(static_cast<double>(centred_coefficient(phase, i)) / deviation);
      }
    }
  }
  EXPECT_NEAR(ratios.variance(), 1, 0.1);
}

struct Case {
  u64 rows;
  int fill;  // A byte, or -1 for random data.
};

class ReplyNoise : public testing::TestWithParam<Case> {};

TEST_P(ReplyNoise, AgreesWithTheModelAndFailsRarely) {
  const auto [rows, fill] = GetParam();
  const size_t size = rows * 3072;
  Deployment d("spiral", {rows, 3072}, fill < 0 ? random_bytes(size, 3) : Bytes(size, fill), 3, 2);
  const Params p = must(Params::validate(d.shape, d.parameters));
  // The model takes the noisiest column, whose bits are all ones. The nearest real one has all but
  // the top bit.
  const u64 column = p.folds == 0 ? 0 : low_mask(p.folds - 1);
  const double body_step = std::exp2(p.reply.mask_bits - p.reply.body_bits);
  const double model = noise::reply_variance(p, p);
  const int trials = rows > 10000 ? 4 : 12;
  double mean = 0;
  double worst = 0;
  for (int trial = 0; trial < trials; ++trial) {
    d.renew_keys();
    Moments moments;
    for (u64 entry = 0; entry < 2; ++entry) {
      add_reply_noise(moments, d, p, column * p.first_dimension + entry);
    }
    EXPECT_LT(moments.kurtosis(), 3.3);  // No heavier in the tails than a Gaussian.
    const double variance = moments.variance() - body_step * body_step / 12;
    mean += variance / trials;
    worst = std::max(worst, variance);
  }
  std::printf("measured / model: mean %.3f, worst key %.3f; log2 failure %.0f\n", mean / model,
              worst / model, noise::log2_failure(p, p, worst));
  EXPECT_NEAR(mean / model, 1, 0.2);
  EXPECT_LT(worst, noise::kVarianceMargin * model);
  EXPECT_LE(noise::log2_failure(p, p, worst), -40);
}

// 87,382 plaintexts hold 2^20 rows of 256 bytes.
INSTANTIATE_TEST_SUITE_P(Spiral, ReplyNoise,
                         testing::Values(Case{8, -1}, Case{300, -1}, Case{3000, 0x00},
                                         Case{3000, 0xff}, Case{3000, 0x88}, Case{87382, -1}),
                         [](const auto& info) {
                           const int fill = info.param.fill;
                           return std::to_string(info.param.rows) + "_rows_of_" +
                                  (fill < 0 ? "random" : std::to_string(fill));
                         });

}  // namespace
}  // namespace blindfetch::spiral
