// The client's half of the encoding. Nothing on the server includes this file.
#pragma once

#include "base/secret.h"
#include "rlwe/ciphertext.h"

namespace blindfetch {

class SecretKey {
 public:
  // A fresh key with Gaussian coefficients.
  explicit SecretKey(Stream& random);

  // A signed byte per coefficient.
  Bytes save() const;
  static Result<SecretKey> restore(ByteView saved);

  const NttPoly& poly() const { return *poly_; }

  // The message plus noise.
  void phase(CoeffPoly& out, const Ciphertext& ciphertext) const;
  // The same for the output of switch_modulus: 2048 values modulo 2^mask_bits.
  void switched_phase(u32* out, const u8* reply, const ReplyWidths& widths) const;

 private:
  SecretKey() = default;

  Secret<std::array<i32, kDegree>> coefficients_;
  Secret<NttPoly> poly_;
};

// Builds the message that read_seeded reads, with a fresh seed and fresh noise.
class SeededWriter {
 public:
  SeededWriter(const SecretKey& key, size_t count, Stream& random);

  void encode(const NttPoly& message, u64 weight = 1);
  Bytes finish() &&;

 private:
  struct Scratch {
    std::array<NttPoly, 2> factors;  // The mask and the weight,
    std::array<NttPoly, 2> secrets;  // times the key and the message.
    NttPoly body;
    std::array<i32, kDegree> noise;
  };

  Stream& random_;
  Seed seed_;
  Bytes out_;
  size_t written_ = 0;
  Secret<Scratch> scratch_;
};

}  // namespace blindfetch
