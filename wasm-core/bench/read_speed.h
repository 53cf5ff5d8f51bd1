#pragma once

#include "base/bytes.h"

namespace blindfetch {

// The time for one thread to read `bytes` bytes once: on huge pages, with the widest loads that the
// CPU has, and in whichever number of interleaved streams is fastest.
double fastest_read_ms(u64 bytes);

}  // namespace blindfetch
