// A small table of each scheme, for the programs that try them all: the fuzzers and secret_flow.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "scheme/client.h"
#include "scheme/server.h"

namespace blindfetch {

struct Specimen {
  const char* scheme;
  Shape shape;
  size_t picks = 0;  // For a scheme that takes several selectors.
};

inline constexpr Specimen kSpecimens[] = {
    {"spiral", {40, 3072}},
    {"spiral", {20, 500, 1, Objective::kMemory}},
    {"spiral-pack", {20, 7000}},
    {"spiral-stream", {20, 4864, 1, Objective::kLatency}},
    {"spiral-stream-pack", {20, 12000, 1, Objective::kLatency}},
    {"whispir", {4, 5000}},
    {"fastpir", {40, 700, 1, Objective::kTraffic}},
    {"packed", {50, 40}},
    {"simple", {50, 40}},
    {"double", {300, 1}},
    {"search-scores", {3000, 20, 1000}, 32},
    {"search-rows", {50, 40, 2}, 2},
    {"pantheon", {4, 6}},
};

template <class T>
T or_abort(Result<T> result) {
  if (result) return std::move(*result);
  std::puts(result.error().message.c_str());
  std::exit(1);
}

inline Parameters parameters_of(const Specimen& specimen) {
  return or_abort(or_abort(find_scheme(specimen.scheme))->choose(specimen.shape));
}

inline Result<Query> ask(const Client& client, size_t picks, u64 selector, Stream& random) {
  if (picks == 0) return client.query(selector, random);
  return client.query_many(std::vector<u32>(picks, static_cast<u32>(selector)), random);
}

}  // namespace blindfetch
