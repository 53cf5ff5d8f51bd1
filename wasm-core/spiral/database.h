#pragma once

#include "base/pages.h"
#include "base/thread_pool.h"
#include "spiral/params.h"

namespace blindfetch::spiral {

constexpr size_t kTiles = kPolyWords / kTileSlots;

struct alignas(64) TilePair {
  u32 mask[kTileSlots];
  u32 body[kTileSlots];
};

// The table's plaintexts in NTT form, at 28 bits a residue, in the order that the scan reads them:
//
//   [tile of 16 slots of one prime][band of up to 16 groups][sum][group of 8 entries][7][16]
//
// A sum is one plaintext position of one column. A band's share of the query is 16 KiB, which
// stays in the first-level cache while the table streams past.
class Database {
 public:
  explicit Database(const Params& params);

  // `rows` starts at the first row of `first_block`.
  void write(u64 first_block, ByteView rows, ThreadPool& pool);

  // Puts one tile of every selector side by side in `query`, which has query_size() entries.
  void gather(size_t tile, std::span<const Ciphertext> selectors, std::span<TilePair> query) const;
  static size_t query_size(const Params& p) { return kTiles * p.groups() * kGroupEntries; }

  // One tile of the first dimension (Spiral, Figure 2, Answer, step 2), for the sums from `first`
  // on. Sum column * block_plaintexts + i is that, over entries, of the entry's selector times
  // plaintext i of its block.
  void scan(size_t tile, std::span<const TilePair> query, size_t first,
            std::span<Ciphertext> sums) const;

  std::span<u8> image() { return words_.bytes(); }

 private:
  struct Band {
    size_t first_group;
    size_t groups;
  };

  Band band_of(size_t group) const;
  u32* words(size_t tile, const Band& band, size_t sum) const;
  void encode(NttPoly& out, ByteView block, u64 block_number, u64 index) const;
  void store(size_t sum, size_t first_entry, std::span<const NttPoly> plaintexts);

  const Params& p_;
  size_t sums_;
  size_t band_groups_;
  PageArray<u32> words_;
};

}  // namespace blindfetch::spiral
