#include "spiral/database.h"

#include <algorithm>

#include "spiral/whitening.h"

namespace blindfetch::spiral {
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

Database::Database(const Params& params)
    : p_(params),
      sums_(p_.columns * p_.block_plaintexts),
      band_groups_(ceil_div<u64>(p_.groups(), ceil_div<u64>(p_.groups(), kMaxScanGroups))),
      words_(kTiles * sums_ * p_.groups() * kGroupWords) {}

Database::Band Database::band_of(size_t group) const {
  const size_t first = group / band_groups_ * band_groups_;
  return {first, std::min<size_t>(band_groups_, p_.groups() - first)};
}

u32* Database::words(size_t tile, const Band& band, size_t sum) const {
  return &words_[((tile * p_.groups() + band.first_group) * sums_ + sum * band.groups) *
                 kGroupWords];
}

void Database::encode(NttPoly& out, ByteView block, u64 block_number, u64 index) const {
  Bytes plaintext(p_.plaintext_bytes);
  const ByteView rest = block.subspan(std::min<size_t>(block.size(), index * plaintext.size()));
  std::copy_n(rest.begin(), std::min(rest.size(), plaintext.size()), plaintext.begin());
  whiten(plaintext, block_number, index);
  std::array<i32, kDegree> centred;
  const i32 half = 1 << (p_.plaintext_bits - 1);
  unpack_bits(plaintext.data(), kDegree, p_.plaintext_bits,
              [&](size_t i, u64 value) { centred[i] = (static_cast<i32>(value) ^ half) - half; });
  small_to_ntt(out, centred.data());
}

void Database::store(size_t sum, size_t first_entry, std::span<const NttPoly> plaintexts) {
  const size_t group = first_entry / kGroupEntries;
  const Band band = band_of(group);
  for (size_t tile = 0; tile < kTiles; ++tile) {
    u32* packed = words(tile, band, sum) + (group - band.first_group) * kGroupWords;
    for (size_t i = 0; i < plaintexts.size(); ++i) {
      set_entry(packed, first_entry % kGroupEntries + i, plaintexts[i].words + tile * kTileSlots);
    }
  }
}

void Database::write(u64 first_block, ByteView rows, ThreadPool& pool) {
  const size_t block_bytes = p_.block_rows * p_.shape.row_bytes;
  const u64 end = first_block + ceil_div(rows.size(), block_bytes);
  // Blocks of one group share words, so one task writes them all.
  std::vector<u64> starts;
  for (u64 block = first_block; block < end; ++block) {
    if (block == first_block || block % p_.first_dimension % kGroupEntries == 0) {
      starts.push_back(block);
    }
  }
  starts.push_back(end);
  const size_t runs = starts.size() - 1;
  pool.for_each(runs * p_.block_plaintexts, [&](size_t task) {
    thread_local std::vector<NttPoly> plaintexts(kGroupEntries);
    const u64 start = starts[task % runs];
    const size_t count = starts[task % runs + 1] - start;
    const size_t index = task / runs;
    for (size_t i = 0; i < count; ++i) {
      const ByteView rest = rows.subspan((start + i - first_block) * block_bytes);
      encode(plaintexts[i], rest.first(std::min(rest.size(), block_bytes)), start + i, index);
    }
    store(start / p_.first_dimension * p_.block_plaintexts + index, start % p_.first_dimension,
          {plaintexts.data(), count});
  });
}

// The entries that pad the last group stay zero.
void Database::gather(size_t tile, std::span<const Ciphertext> selectors,
                      std::span<TilePair> query) const {
  TilePair* to = &query[tile * p_.groups() * kGroupEntries];
  for (const Ciphertext& selector : selectors) {
    std::memcpy(to->mask, selector.mask.words + tile * kTileSlots, sizeof to->mask);
    std::memcpy(to->body, selector.body.words + tile * kTileSlots, sizeof to->body);
    ++to;
  }
}

void Database::scan(size_t tile, std::span<const TilePair> query, size_t first,
                    std::span<Ciphertext> sums) const {
  thread_local std::vector<TilePair> totals;
  totals.assign(sums.size(), {});
  const size_t at = tile * kTileSlots;
  for (size_t group = 0; group < p_.groups(); group += band_groups_) {
    const Band band = band_of(group);
    kernels().scan(
        reinterpret_cast<u32*>(totals.data()), words(tile, band, first),
        reinterpret_cast<const u32*>(&query[(tile * p_.groups() + group) * kGroupEntries]),
        band.groups, sums.size(), kPrimes[at / kDegree]);
  }
  for (size_t sum = 0; sum < sums.size(); ++sum) {
    std::memcpy(sums[sum].mask.words + at, totals[sum].mask, sizeof totals[sum].mask);
    std::memcpy(sums[sum].body.words + at, totals[sum].body, sizeof totals[sum].body);
  }
}

}  // namespace blindfetch::spiral
