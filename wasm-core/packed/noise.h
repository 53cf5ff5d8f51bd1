// The noise model: variances in one byte of the reply, out of 2^32. Secrets and errors have
// variance 1. Digits are taken as uniform, and the sources as independent.
#pragma once

#include "packed/params.h"

namespace blindfetch::packed::noise {

// For a column whose bytes have this mean square: 128^2 at worst.
double scan_variance(const Grid& grid, const Widths& widths, double byte_energy);
// The keys' errors through the packing, the bits that the gadget drops, and the mask's rounding.
double packing_variance(const Widths& widths);

// On the worst data. The body's rounding is bounded, and comes off the room.
double log2_failure(const Grid& grid, const Widths& widths);

}  // namespace blindfetch::packed::noise
