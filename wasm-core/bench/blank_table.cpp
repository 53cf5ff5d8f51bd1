#include "bench/blank_table.h"

#include "bench/timing.h"

namespace blindfetch {

Result<double> blank_answer_ms(const ServerScheme& scheme, const Shape& shape,
                               const Parameters& parameters) {
  const auto costs = scheme.describe(shape, parameters);
  if (!costs) return costs.error();
  auto opened = scheme.open(shape, parameters);
  if (!opened) return opened.error();
  Table& table = **opened;
  // Untouched pages would all be one page of zeros, which stays in the cache.
  for (const auto region : table.image()) std::fill(region.begin(), region.end(), 1);
  table.adopt_image();
  std::unique_ptr<StoredKeys> keys;
  if (costs->key_bytes > 0) {
    auto loaded = table.load_keys(Bytes(costs->key_bytes));
    if (!loaded) return loaded.error();
    keys = std::move(*loaded);
  }
  const Bytes query(costs->query_bytes);
  const Request request{keys.get(), query};
  ThreadPool pool(1);
  if (const auto warm = table.answer({&request, 1}, pool); !warm[0]) return warm[0].error();
  return median_ms(costs->work > 50 ? 3 : 9, [&] { table.answer({&request, 1}, pool); });
}

}  // namespace blindfetch
