// Answer of WhisPIR's Section 3.4. A request may hold several indexes, and its reply then holds
// theirs in turn.
#include "whispir/server.h"

#include "base/recycler.h"
#include "scheme/split.h"
#include "whispir/choose.h"
#include "whispir/cube.h"

namespace blindfetch::whispir {
namespace {

class WhispirTable final : public Table {
 public:
  explicit WhispirTable(const Params& params) : p_(params), cube_(p_) {}

  Status write(u64 first_row, ByteView rows, ThreadPool& pool) override {
    if (const Status status = check_run(p_.shape, p_.costs(), first_row, rows.size()); !status) {
      return status.error();
    }
    cube_.write(first_row / p_.block_rows, rows, pool);
    return Done{};
  }

  Result<Bytes> commit(ThreadPool& pool) override {
    cube_.commit(pool);
    return Bytes{};
  }

  std::vector<std::span<u8>> image() override { return cube_.image(); }
  void adopt_image() override { cube_.adopt_image(); }

  std::vector<Result<Bytes>> answer(std::span<const Request> batch,
                                    ThreadPool& pool) const override {
    std::vector<Result<Bytes>> replies(batch.size(), Bytes{});
    std::vector<std::vector<Full>> polys(batch.size());
    std::vector<Index> indexes;
    for (size_t i = 0; i < batch.size(); ++i) {
      const Status status = read(batch[i].query, polys[i], *replies[i], indexes);
      if (!status) replies[i] = status.error();
    }
    const auto work = workspaces_.lease(p_);
    for (size_t first = 0; first < indexes.size(); first += 2) {
      const size_t count = std::min<size_t>(2, indexes.size() - first);
      cube_.answer({&indexes[first], count}, *work, pool);
    }
    return replies;
  }

 private:
  // Adds a message's indexes, which point into `polys` and `reply`.
  Status read(ByteView query, std::vector<Full>& polys, Bytes& reply,
              std::vector<Index>& indexes) const {
    const Costs costs = p_.costs();
    const size_t count = (query.size() - p_.key_bytes()) / p_.index_bytes();
    if (count < 1 || count > p_.batch ||
        query.size() != p_.key_bytes() + count * p_.index_bytes()) {
      return wrong_size("query", query.size(), costs.query_bytes);
    }
    polys.resize(query.size() / kFullBytes);
    for (size_t i = 0; i < polys.size(); ++i) {
      if (!read_full(polys[i], &query[i * kFullBytes])) return out_of_range("query");
    }
    reply.resize(count * answer_bytes(p_));
    const Full* key = polys.data();
    for (size_t slot = 0; slot < count; ++slot) {
      indexes.push_back({slot,
                         {key, p_.base.digits},
                         {key + p_.base.digits + slot * p_.splits, p_.splits},
                         &reply[slot * answer_bytes(p_)]});
    }
    return Done{};
  }

  Params p_;
  Cube cube_;
  mutable Recycler<Cube::Workspace> workspaces_;
};

// A shard is a run of columns. The terms are sums over all columns, and are rounded once.
class WhispirSplit final : public Split {
 public:
  WhispirSplit(const Params& p, u64 wanted) : p_(p) {
    shares_ = even_shares(p.shape.rows, p.first_dimension * p.block_rows, wanted);
    for (Share& share : shares_) {
      const Params own = part(share);
      share.memory_bytes = own.costs().memory_bytes;
      share.work = nominal_ms(own, own);
      share.part_bytes = answer_bytes(own);
    }
  }

  Result<std::unique_ptr<Table>> open(size_t shard) const override {
    return std::unique_ptr<Table>(std::make_unique<WhispirTable>(part(shares_[shard])));
  }

 private:
  Params part(const Share& share) const {
    Params own = p_;
    own.narrow(share.begin, share.end);
    own.shape.rows = share.end - share.begin;
    own.columns = ceil_div<u64>(own.blocks, own.first_dimension);
    return own;
  }

  Result<Bytes> join(std::span<const ByteView> parts, const StoredKeys* /*keys*/) const override {
    std::vector<Kept> sums(p_.width * kTerms);
    const auto term = std::make_unique<Kept>();
    for (const ByteView own : parts) {
      for (size_t i = 0; i < sums.size(); ++i) {
        std::memcpy(term.get(), &own[i * sizeof(Kept)], sizeof(Kept));
        for (size_t limb = 0; limb < kKeptLimbs; ++limb)
          kernels().add(sums[i].mod(limb), sums[i].mod(limb), term->mod(limb), kN, kModuli[limb].q);
      }
    }
    Bytes reply(answer_bytes(p_));
    for (size_t index = 0; index < p_.width; ++index)
      write_terms(p_, reply.data(), index, &sums[index * kTerms]);
    return reply;
  }

  Params p_;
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
  return make_from<Table, WhispirTable>(Params::validate(shape, parameters));
}

Result<std::unique_ptr<Split>> split(const Shape& shape, const Parameters& parameters, u64 wanted) {
  return split_from<WhispirSplit>(Params::validate(shape, parameters), wanted);
}

}  // namespace

ServerScheme server_scheme() { return {"whispir", choose, describe, open, split}; }

}  // namespace blindfetch::whispir
