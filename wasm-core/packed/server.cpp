#include "packed/server.h"

#include <optional>
#include <set>

#include "matrix/batch.h"
#include "packed/compiler.h"
#include "packed/noise.h"
#include "scheme/security.h"

namespace blindfetch::packed {
namespace {

class PackedTable final : public Table {
 public:
  explicit PackedTable(const Params& params)
      : p_(params),
        data_(p_.lines, p_.columns),
        masks_(p_),
        packing_(kPackingLines, p_.columns),
        blocks_(p_.blocks()) {
    for (size_t block = 0; block < p_.blocks(); ++block) stale_.insert(block);
  }

  Status write(u64 first_row, ByteView rows, ThreadPool& /*pool*/) override {
    if (const Status status = check_run(p_.shape, p_.costs(), first_row, rows.size()); !status)
      return status.error();
    const auto adjust = [&](size_t line, size_t first_column, std::span<const i32> change) {
      masks_.adjust(line, first_column, change);
      for (size_t i = 0; i < change.size(); ++i) {
        if (change[i] != 0) stale_.insert((first_column + i) / kDegree);
      }
    };
    data_.write(p_.width(), first_row * p_.shape.row_bytes, rows,
                has_masks_ ? ByteMatrix::Listener(adjust) : nullptr);
    return Done{};
  }

  Result<Bytes> commit(ThreadPool& pool) override {
    if (!has_masks_) masks_.compute(data_, pool);
    has_masks_ = true;
    if (stale_.empty()) return Bytes{};
    const auto compiler = std::make_unique<Compiler>(p_);
    for (const size_t block : stale_) {
      if (const Status status = compiler->compile(block, masks_, blocks_[block], packing_, pool);
          !status)
        return status.error();
    }
    stale_.clear();
    return Bytes{};
  }

  std::vector<std::span<u8>> image() override {
    return {data_.image(), masks_.image(), packing_.image(), blocks_.bytes()};
  }

  void adopt_image() override {
    has_masks_ = true;
    stale_.clear();
  }

  std::vector<Result<Bytes>> answer(std::span<const Request> batch,
                                    ThreadPool& pool) const override {
    return answer_together(batch, p_.costs().query_bytes, [&](std::span<const ByteView> queries) {
      WordLists vectors(queries.size());
      WordLists bodies(queries.size(), std::vector<u32>(p_.columns));
      std::vector<Bytes> replies(queries.size());
      pool.for_each(queries.size(), [&](size_t i) { vectors[i] = read_vector(queries[i]); });
      multiply_each(data_, vectors, 0, bodies, pool);
      multiply_each(packing_, vectors, p_.lines, bodies, pool);
      pool.for_each(queries.size(), [&](size_t i) { replies[i] = finish(bodies[i], queries[i]); });
      return replies;
    });
  }

 private:
  std::vector<u32> key_words(ByteView query, size_t key) const {
    constexpr size_t kKeyBytes = kKeyWords * sizeof(u32);
    return words_of(query.subspan(p_.selector_bytes() + key * kKeyBytes, kKeyBytes));
  }

  // The selector, then each word of the first key for an entry's low byte and for its high one.
  std::vector<u32> read_vector(ByteView query) const {
    std::vector<u32> vector(p_.lines + kPackingLines);
    read_top_bits(vector.data(), query.data(), p_.lines, p_.widths.selector);
    size_t at = p_.lines;
    for (const u32 word : key_words(query, 0)) {
      vector[at++] = word;
      vector[at++] = word << 8;
    }
    return vector;
  }

  // The last key switch, and the rounding.
  Bytes finish(const std::vector<u32>& bodies, ByteView query) const {
    const std::vector<u32> words = key_words(query, 1);
    std::array<NttPoly, kDigits> key;
    for (size_t digit = 0; digit < kDigits; ++digit)
      words_to_ntt(key[digit], &words[digit * kDegree]);
    Bytes reply(p_.costs().response_bytes);
    u8* at = reply.data();
    for (size_t block = 0; block < p_.blocks(); ++block) {
      NttPoly sum;
      Words body;
      dot(sum, blocks_[block].last_digits, key);
      ntt_to_words(body.data(), sum);
      for (size_t i = 0; i < kDegree; ++i) body[i] += bodies[block * kDegree + i];
      at = write_top_bits(at, blocks_[block].mask.data(), kDegree, p_.widths.mask);
      at = write_top_bits(at, body.data(), kDegree, p_.widths.body);
    }
    return reply;
  }

  Params p_;
  ByteMatrix data_;
  ColumnMasks masks_;
  ByteMatrix packing_;
  PageArray<CompiledBlock> blocks_;
  bool has_masks_ = false;
  std::set<size_t> stale_;
};

// A block costs this many bytes of traffic beside its reply: a weight on its time and its 40 MiB.
constexpr u64 kBlockWeight = 6500;

// A taller matrix has a longer query, and fewer blocks.
Result<Parameters> choose(const Shape& shape) {
  if (const Status status = check_shape(shape); !status) return status.error();
  std::optional<Parameters> best;
  u64 best_cost = ~u64{0};
  const u64 seed_number = draw_seed_number();
  for (u64 blocks = ceil_div<u64>(shape.row_bytes, kDegree); blocks * kBlockWeight < best_cost;
       ++blocks) {
    const u64 slots = blocks * kDegree / shape.row_bytes;
    const auto grid = Grid::make(shape, slots, kDegree);
    if (!grid && blocks > Shape::kMaxRowBytes / kDegree) return grid.error();
    for (u32 choice = 0; grid && choice < 8 * 4 * 3; ++choice) {
      const Widths widths{24 + choice % 8, 16 + choice / 8 % 4, 10 + choice / 32};
      const u64 cost =
          (grid->lines * widths.selector + grid->columns * (widths.mask + widths.body)) / 8 +
          blocks * kBlockWeight;
      if (cost >= best_cost || noise::log2_failure(*grid, widths) > kMaxLog2Failure - 0.5) continue;
      best_cost = cost;
      best = Params::to_parameters(slots, widths, seed_number);
    }
  }
  return best.value_or(Parameters{});
}

Result<Costs> describe(const Shape& shape, const Parameters& parameters) {
  const auto p = Params::validate(shape, parameters);
  if (!p) return p.error();
  return p->costs();
}

Result<std::unique_ptr<Table>> open(const Shape& shape, const Parameters& parameters) {
  return make_from<Table, PackedTable>(Params::validate(shape, parameters));
}

}  // namespace

ServerScheme server_scheme() { return {"packed", choose, describe, open}; }

}  // namespace blindfetch::packed
