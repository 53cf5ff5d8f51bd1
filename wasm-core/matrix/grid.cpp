#include "matrix/grid.h"

#include <cmath>

namespace blindfetch {

Result<Grid> Grid::make(const Shape& shape, u64 slots, u64 column_unit) {
  constexpr u64 kMaxWidth = u64{8} << 20;
  if (const Status status = check_shape(shape); !status) return status.error();
  if (slots < 1 || slots > kMaxWidth / shape.row_bytes)
    return refused("rowsPerLine is out of range");
  const Grid grid{shape, slots, round_up(ceil_div(shape.rows, slots), kLineUnit),
                  round_up(slots * shape.row_bytes, column_unit)};
  if (grid.lines > kMaxLines) return refused("the matrix would have over 2^20 lines");
  return grid;
}

Costs Grid::costs() const {
  Costs costs;
  costs.memory_bytes = lines * columns;
  costs.row_unit = 2048;
  costs.write_unit = 1;
  costs.batch = kMatrixBatch;
  costs.work = scan_work(lines * columns);
  return costs;
}

u64 draw_seed_number() {
  u64 number = 0;
  system_random({reinterpret_cast<u8*>(&number), kSeedNumberBits / 8});
  return number;
}

Seed matrix_seed(u64 number, u8 purpose) {
  Seed seed{};
  std::memcpy(seed.data(), &number, sizeof number);
  seed.back() = purpose;
  return seed;
}

double log2_tail(double room, double variance, u64 count) {
  return std::log2(2 * static_cast<double>(count)) - room * room / (2 * variance) / std::log(2.0);
}

double tolerable_variance(double log2_chance, u64 count) {
  return 1 / (2 * std::log(2.0) * (std::log2(2 * static_cast<double>(count)) - log2_chance));
}

}  // namespace blindfetch
