// Setup, Query and Extract of Spiral's Figure 2.
#include "spiral/client.h"

#include <optional>

#include "rlwe/secret_key.h"
#include "spiral/params.h"
#include "spiral/whitening.h"

namespace blindfetch::spiral {
namespace {

// The polynomial whose coefficients expand into the leaves. Each split doubles a leaf, so each is
// halved beforehand.
void pack_selector(CoeffPoly& out, const Params& p, u64 block) {
  const auto [column, entry] = divide_secret(block, p.first_dimension);
  for (size_t prime = 0; prime < 2; ++prime) {
    const u32 q = kPrimes[prime].q;
    std::vector<u64> halved(p.rounds + 1);
    for (u32 depth = 0; depth <= p.rounds; ++depth) halved[depth] = inverse_mod(u64{1} << depth, q);
    const auto set = [&](u64 leaf, u64 public_value, u64 secret_mask) {
      const u64 scaled = public_value % q * halved[p.depth(leaf)] % q;
      out.mod(prime)[leaf] = static_cast<u32>(scaled & secret_mask);
    };
    u64 leaf = 0;
    for (u32 bit = 0; bit < p.folds; ++bit) {
      for (u32 digit = 0; digit < p.fold.digits; ++digit) {
        set(leaf++, p.fold.weight(digit), mask_if_bit(column >> bit));
      }
    }
    for (u64 i = 0; i < p.first_dimension; ++i) {
      set(leaf++, kModulus >> p.plaintext_bits, mask_if_equal(i, entry));
    }
  }
}

class SpiralClient final : public Client {
 public:
  explicit SpiralClient(Params params) : p_(std::move(params)) {}

  Costs costs() const override { return p_.costs(); }

  Bytes make_keys(Stream& random, const Progress& /*progress*/) override {
    const SecretKey& key = key_.emplace(random);
    SeededWriter writer(key, p_.key_count(), random);
    Secret<NttPoly> negated;
    Secret<NttPoly> message;
    const auto encode_gadget = [&](const Gadget& gadget) {
      for (u32 digit = 0; digit < gadget.digits; ++digit)
        writer.encode(*message, gadget.weight(digit));
    };
    subtract(*negated, *negated, key.poly());
    for (u32 round = 0; round < p_.rounds; ++round) {
      Automorphism(round_power(round)).apply(*message, *negated);
      encode_gadget(p_.expansion[round]);
    }
    if (p_.folds > 0) {
      multiply(*message, key.poly(), key.poly());
      encode_gadget(p_.conversion);
    }
    return std::move(writer).finish();
  }

  Bytes save_secret() const override { return key_ ? key_->save() : Bytes{}; }

  Status restore_secret(ByteView saved) override {
    auto key = SecretKey::restore(saved);
    if (!key) return key.error();
    key_ = std::move(*key);
    return Done{};
  }

  // A row past the end gives a query like any other, and a row of no meaning.
  Result<Query> query(u64 row, Stream& random) const override {
    if (!key_) return no_secret();
    Secret<CoeffPoly> selector;
    Secret<NttPoly> message;
    pack_selector(*selector, p_, divide_secret(row, p_.block_rows).quotient);
    to_ntt(*message, *selector);
    SeededWriter writer(*key_, 1, random);
    writer.encode(*message);
    Query query{std::move(writer).finish(), Bytes(sizeof row)};
    std::memcpy(query.state.data(), &row, sizeof row);
    return query;
  }

  Result<Bytes> decode(ByteView state, ByteView reply) const override {
    if (!key_) return no_secret();
    u64 row = 0;
    if (state.size() != sizeof row) return wrong_size("query's state", state.size(), sizeof row);
    const size_t expected = p_.costs().response_bytes;
    if (reply.size() != expected) return wrong_size("reply", reply.size(), expected);
    std::memcpy(&row, state.data(), sizeof row);
    const auto [block_number, row_in_block] = divide_secret(row, p_.block_rows);

    Bytes block(p_.block_bytes());
    Secret<std::array<u32, kDegree>> phase;
    const u32 shift = p_.reply.mask_bits - p_.plaintext_bits;
    for (size_t index = 0; index < p_.block_plaintexts; ++index) {
      key_->switched_phase(phase->data(), reply.data() + index * p_.reply.bytes(), p_.reply);
      u8* plaintext = block.data() + index * p_.plaintext_bytes;
      pack_bits(plaintext, kDegree, p_.plaintext_bits, [&](size_t i) {
        return ((*phase)[i] + (1U << (shift - 1))) >> shift & low_mask(p_.plaintext_bits);
      });
      whiten({plaintext, static_cast<size_t>(p_.plaintext_bytes)}, block_number, index);
    }
    Bytes result = select_secret(block, p_.shape.row_bytes, row_in_block);
    wipe(block.data(), block.size());
    return result;
  }

 private:
  Params p_;
  std::optional<SecretKey> key_;
};

}  // namespace

Result<std::unique_ptr<Client>> open_client(const Shape& shape, const Parameters& parameters) {
  return make_from<Client, SpiralClient>(Params::validate(shape, parameters));
}

}  // namespace blindfetch::spiral
