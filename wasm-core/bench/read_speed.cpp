#include "bench/read_speed.h"

#include <limits>

#include "base/pages.h"
#include "bench/timing.h"
#include "kernels/dispatch.h"

namespace blindfetch {

double fastest_read_ms(u64 bytes) {
  constexpr size_t kRunWords = 64;
  constexpr size_t kMaxStreams = 16;
  const size_t runs = ceil_div<u64>(bytes, kRunWords * sizeof(u32));
  const PageArray<u32> data((runs + 2 * kMaxStreams) * kRunWords);
  std::fill_n(data.data(), data.size(), 1);  // Untouched pages would all be one page of zeros.
  const Kernels& widest = *supported_kernels().back();
  double best = std::numeric_limits<double>::max();
  for (const size_t streams : {1, 2, 4, 6, 8, 12, 16}) {
    // An odd length keeps the streams out of each other's cache sets.
    const size_t words = (ceil_div(runs, streams) | 1) * streams * kRunWords;
    best = std::min(best, median_ms(5, [&] { widest.read(data.data(), words, streams); }));
  }
  return best;
}

}  // namespace blindfetch
