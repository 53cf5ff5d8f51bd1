// Answer of Spiral's Figure 2.
#include "spiral/server.h"

#include "base/recycler.h"
#include "spiral/choose.h"
#include "spiral/database.h"
#include "spiral/expand.h"
#include "spiral/fold.h"

namespace blindfetch::spiral {
namespace {

struct Keys final : StoredKeys {
  explicit Keys(size_t count) : rows(count) {}

  PageArray<Ciphertext> rows;
};

struct Workspace {
  explicit Workspace(const Params& p)
      : leaves(p.leaves),
        query(Database::query_size(p)),
        gsw(p.folds * gsw_rows(p)),
        sums(p.columns * p.block_plaintexts) {}

  PageArray<Ciphertext> leaves;
  PageArray<TilePair> query;
  PageArray<Ciphertext> gsw;
  PageArray<Ciphertext> sums;
};

class SpiralTable final : public Table {
 public:
  explicit SpiralTable(Params params) : p_(std::move(params)), database_(p_) {}

  Status write(u64 first_row, ByteView rows, ThreadPool& pool) override {
    if (const Status status = check_run(p_.shape, p_.costs(), first_row, rows.size()); !status) {
      return status.error();
    }
    database_.write(first_row / p_.block_rows, rows, pool);
    return Done{};
  }

  Result<std::unique_ptr<StoredKeys>> load_keys(ByteView upload) const override {
    auto keys = std::make_unique<Keys>(p_.key_count());
    if (const Status status = read_seeded(keys->rows.span(), upload, "key upload"); !status) {
      return status.error();
    }
    return std::unique_ptr<StoredKeys>(std::move(keys));
  }

  std::vector<std::span<u8>> image() override { return {database_.image()}; }

  std::vector<Result<Bytes>> answer(std::span<const Request> batch,
                                    ThreadPool& pool) const override {
    return answer_each(batch, [&](const Request& request) {
      return workspaces_.with([&](Workspace& work) { return answer_one(request, work, pool); }, p_);
    });
  }

 private:
  Result<Bytes> answer_one(const Request& request, Workspace& work, ThreadPool& pool) const {
    const auto* keys = dynamic_cast<const Keys*>(request.keys);
    if (keys == nullptr || keys->rows.size() != p_.key_count()) return unknown_keys();
    const auto leaves = work.leaves.span();
    if (const Status status = read_seeded(leaves.first(1), request.query, "query"); !status) {
      return status.error();
    }

    expand_coefficients(p_, keys->rows.span(), leaves, pool);
    regev_to_gsw(p_, keys->rows.span(), leaves, work.gsw.span(), pool);
    pool.for_each(kTiles, [&](size_t tile) {
      database_.gather(tile, leaves.subspan(p_.bit_leaves), work.query.span());
    });
    scan_and_fold(p_, database_, work.query.span(), work.gsw.span(), work.sums.span(), pool);

    Bytes reply(p_.costs().response_bytes);
    pool.for_each(p_.block_plaintexts, [&](size_t i) {
      switch_modulus(reply.data() + i * p_.reply.bytes(), work.sums[i], p_.reply);
    });
    return reply;
  }

  Params p_;
  Database database_;
  mutable Recycler<Workspace> workspaces_;
};

Result<Parameters> choose(const Shape& shape) {
  const auto spec = choose_spec(shape);
  if (!spec) return spec.error();
  return to_parameters(*spec);
}

Result<Costs> describe(const Shape& shape, const Parameters& parameters) {
  const auto params = Params::validate(shape, parameters);
  if (!params) return params.error();
  Costs costs = params->costs();
  costs.work = nominal_ms(*params, *params);
  return costs;
}

Result<std::unique_ptr<Table>> open(const Shape& shape, const Parameters& parameters) {
  return make_from<Table, SpiralTable>(Params::validate(shape, parameters));
}

}  // namespace

ServerScheme server_scheme() { return {"spiral", choose, describe, open}; }

}  // namespace blindfetch::spiral
