#include "packed/client.h"

#include "base/secret.h"
#include "packed/params.h"
#include "packed/torus.h"
#include "random/samplers.h"

namespace blindfetch::packed {
namespace {

// A secret serves one query. The masks are fixed, so two queries under one secret would give both
// indexes away.
struct State {
  std::array<i32, kDegree> secret;
  u64 slot;
};

struct Scratch {
  // words = mask * s, where `words` held the mask.
  void multiply_by_secret() {
    words_to_ntt(product, words.data());
    multiply(product, product, secret);
    ntt_to_words(words.data(), product);
  }

  // words = -mask * s + e.
  void encrypt_zero(Stream& random) {
    multiply_by_secret();
    sample_binomial(errors.data(), kDegree, random);
    for (size_t i = 0; i < kDegree; ++i) words[i] = static_cast<u32>(errors[i]) - words[i];
  }

  NttPoly secret;
  NttPoly product;
  Words words;
  Words body;
  std::array<i32, kDegree> errors;
};

class PackedClient final : public KeylessClient {
 public:
  explicit PackedClient(const Params& params) : p_(params) {}

  Costs costs() const override { return p_.costs(); }

  Result<Query> query(u64 row, Stream& random) const override {
    const auto [line, slot] = divide_secret(row, p_.slots);
    Secret<State> state;
    Secret<Scratch> scratch;
    Words& words = scratch->words;
    state->slot = slot;
    sample_binomial(state->secret.data(), kDegree, random);
    small_to_ntt(scratch->secret, state->secret.data());

    Query query{Bytes(p_.selector_bytes()), {}};
    u8* at = query.message.data();
    for (u64 first = 0; first < p_.lines; first += kDegree) {
      p_.selector_mask(words.data(), first / kDegree);
      scratch->encrypt_zero(random);
      for (size_t i = 0; i < kDegree; ++i) {
        words[i] += static_cast<u32>(mask_if_equal(first + i, line) & 1U << kByteShift);
      }
      at = write_top_bits(at, words.data(), std::min<u64>(kDegree, p_.lines - first),
                          p_.widths.selector);
    }
    for (size_t key = 0; key < std::size(kKeyPowers); ++key) {
      for (size_t digit = 0; digit < kDigits; ++digit) {
        p_.key_mask(words.data(), key, digit);
        scratch->encrypt_zero(random);
        add_automorphism(words.data(), reinterpret_cast<const u32*>(state->secret.data()),
                         kKeyPowers[key], digit_weight(digit));
        append(query.message, bytes_of(words.data(), kDegree));
      }
    }
    append(query.state, bytes_of(&*state, 1));
    return query;
  }

  Result<Bytes> decode(ByteView saved, ByteView reply) const override {
    if (saved.size() != sizeof(State))
      return wrong_size("query's state", saved.size(), sizeof(State));
    const size_t expected = costs().response_bytes;
    if (reply.size() != expected) return wrong_size("reply", reply.size(), expected);
    Secret<State> state;
    Secret<Scratch> scratch;
    std::memcpy(&*state, saved.data(), sizeof(State));
    small_to_ntt(scratch->secret, state->secret.data());
    SecretArray<u8> line(p_.columns);
    const u8* at = reply.data();
    for (size_t first = 0; first < line.size(); first += kDegree) {
      at = read_top_bits(scratch->words.data(), at, kDegree, p_.widths.mask);
      at = read_top_bits(scratch->body.data(), at, kDegree, p_.widths.body);
      scratch->multiply_by_secret();
      for (size_t i = 0; i < kDegree; ++i)
        line[first + i] = nearest_byte(scratch->body[i] + scratch->words[i]);
    }
    return select_secret(line, p_.shape.row_bytes, state->slot);
  }

 private:
  Params p_;
};

}  // namespace

Result<std::unique_ptr<Client>> open_client(const Shape& shape, const Parameters& parameters) {
  return make_from<Client, PackedClient>(Params::validate(shape, parameters));
}

}  // namespace blindfetch::packed
