#include "scheme/split.h"

#include <algorithm>

namespace blindfetch {

std::vector<Share> even_shares(u64 total, u64 unit, u64 wanted) {
  const u64 units = ceil_div(total, unit);
  const u64 count = std::clamp<u64>(wanted, 1, units);
  std::vector<Share> shares(count);
  for (u64 i = 0; i < count; ++i) {
    shares[i].begin = i * units / count * unit;
    shares[i].end = std::min(total, (i + 1) * units / count * unit);
  }
  return shares;
}

Result<Bytes> Split::combine(std::span<const ByteView> parts, const StoredKeys* keys) const {
  const auto fits = [](ByteView part, const Share& share) {
    return part.size() == share.part_bytes;
  };
  if (!std::equal(parts.begin(), parts.end(), shares_.begin(), shares_.end(), fits))
    return Error{"INTERNAL", "A shard's answer is missing, or has the wrong size."};
  return join(parts, keys);
}

Result<Bytes> Split::join(std::span<const ByteView> parts, const StoredKeys* /*keys*/) const {
  Bytes reply;
  for (const ByteView part : parts) append(reply, part);
  return reply;
}

void SubtableSplit::add(Share share, const Shape& shape, Parameters parameters) {
  if (const auto costs = scheme_.describe(shape, parameters); costs) share.take(*costs);
  shares_.push_back(share);
  tables_.emplace_back(shape, std::move(parameters));
}

}  // namespace blindfetch
