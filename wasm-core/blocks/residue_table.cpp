#include "blocks/residue_table.h"

#include <algorithm>

namespace blindfetch {
namespace {

constexpr u32 kResidueMask = 0x0fffffff;

// Replaces one entry of a packed group, and leaves the other seven.
void set_entry(u32* __restrict group, size_t entry, const u32* __restrict residues) {
  if (entry < 7) {
    u32* words = group + entry * kTileSlots;
    for (size_t slot = 0; slot < kTileSlots; ++slot) {
      words[slot] = (words[slot] & ~kResidueMask) | residues[slot];
    }
    return;
  }
  for (size_t nibble = 0; nibble < 7; ++nibble, group += kTileSlots) {
    for (size_t slot = 0; slot < kTileSlots; ++slot) {
      group[slot] = (group[slot] & kResidueMask) | residues[slot] >> (4 * nibble) << 28;
    }
  }
}

}  // namespace

ResidueTable::ResidueTable(const Blocks& blocks, size_t entries, std::vector<NttPlan> plans)
    : blocks_(blocks),
      plans_(std::move(plans)),
      entries_(entries),
      groups_(ceil_div(entries, kGroupEntries)),
      sums_(ceil_div<u64>(blocks.blocks, entries) * blocks.block_plaintexts),
      band_groups_(ceil_div(groups_, ceil_div(groups_, kMaxScanGroups))),
      words_(tiles() * sums_ * groups_ * kGroupWords) {}

ResidueTable::Band ResidueTable::band_of(size_t group) const {
  const size_t first = group / band_groups_ * band_groups_;
  return {first, std::min(band_groups_, groups_ - first)};
}

u32* ResidueTable::words(size_t tile, const Band& band, size_t sum) const {
  return &words_[((tile * groups_ + band.first_group) * sums_ + sum * band.groups) * kGroupWords];
}

void ResidueTable::store(size_t sum, size_t first_entry, const u32* plaintexts, size_t count) {
  const size_t group = first_entry / kGroupEntries;
  const Band band = band_of(group);
  const size_t all = tiles();
  for (size_t tile = 0; tile < all; ++tile) {
    u32* packed = words(tile, band, sum) + (group - band.first_group) * kGroupWords;
    for (size_t i = 0; i < count; ++i) {
      set_entry(packed, first_entry % kGroupEntries + i,
                plaintexts + (i * all + tile) * kTileSlots);
    }
  }
}

void ResidueTable::write(u64 first_block, ByteView rows, ThreadPool& pool) {
  const u64 end = first_block + blocks_.blocks_in(rows);
  const size_t degree = blocks_.degree;
  // Blocks of one group share words, so one task writes them all.
  std::vector<u64> starts;
  for (u64 block = first_block; block < end; ++block) {
    if (block == first_block || block % entries_ % kGroupEntries == 0) starts.push_back(block);
  }
  starts.push_back(end);
  const size_t runs = starts.size() - 1;
  pool.for_each(runs * blocks_.block_plaintexts, [&](size_t task) {
    thread_local std::vector<i32> centred;
    thread_local std::vector<TilePair> aligned;
    centred.resize(degree);
    aligned.resize(kGroupEntries * tiles() / 2);
    auto* plaintexts = reinterpret_cast<u32*>(aligned.data());
    const u64 start = starts[task % runs];
    const size_t count = starts[task % runs + 1] - start;
    const size_t index = task / runs;
    u32* limb = plaintexts;
    for (u64 block = start; block < start + count; ++block) {
      blocks_.coefficients(centred.data(), rows, first_block, block, index);
      for (const NttPlan& plan : plans_) {
        std::transform(centred.begin(), centred.end(), limb,
                       [q = plan.prime.q](i32 value) { return static_cast<u32>(value) + q; });
        kernels().ntt_forward(limb, plan);
        limb += degree;
      }
    }
    store(start / entries_ * blocks_.block_plaintexts + index, start % entries_, plaintexts, count);
  });
}

std::span<const TilePair> ResidueTable::scan(size_t tile, std::span<const TilePair> query,
                                             size_t first, size_t count) const {
  thread_local std::vector<TilePair> totals;
  totals.assign(count, {});
  for (size_t group = 0; group < groups_; group += band_groups_) {
    const Band band = band_of(group);
    kernels().scan(reinterpret_cast<u32*>(totals.data()), words(tile, band, first),
                   reinterpret_cast<const u32*>(&query[(tile * groups_ + group) * kGroupEntries]),
                   band.groups, count, plans_[tile * kTileSlots / blocks_.degree].prime);
  }
  return totals;
}

}  // namespace blindfetch
