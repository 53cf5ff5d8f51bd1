// The security floor. docs/threat-model.md says how to derive the table again.
#pragma once

#include "base/result.h"

namespace blindfetch {

constexpr double kMinSecurityBits = 128;
constexpr double kMaxLog2Failure = -40;

enum class SecretKind { kGaussian, kTernary };

// A learning-with-errors problem whose errors are discrete Gaussians of deviation 3.2.
struct Lattice {
  size_t dimension;
  unsigned modulus_bits;
  SecretKind secret;
};

struct ApprovedLattice {
  Lattice largest;  // A smaller modulus is at least as hard.
  double security_bits;
};

constexpr ApprovedLattice kApprovedLattices[] = {
    {{2048, 55, SecretKind::kGaussian}, 128.7},
    {{32768, 868, SecretKind::kTernary}, 128},
};

// Classical bits of security, or a refusal where the lattice is not approved.
inline Result<double> security_bits(const Lattice& lattice) {
  for (const auto& [largest, bits] : kApprovedLattices) {
    if (lattice.dimension == largest.dimension && lattice.secret == largest.secret &&
        lattice.modulus_bits <= largest.modulus_bits && bits >= kMinSecurityBits) {
      return bits;
    }
  }
  return refused("dimension " + std::to_string(lattice.dimension) + " with a " +
                 std::to_string(lattice.modulus_bits) +
                 "-bit modulus is not approved for 128 bits");
}

}  // namespace blindfetch
