#pragma once

#include "matrix/byte_matrix.h"
#include "scheme/server.h"

namespace blindfetch {

// Table::answer, for a scheme whose queries share their passes over memory. Any bytes of the right
// size are a query. `answer_all` takes some of those, and returns a reply to each.
template <class AnswerAll>
std::vector<Result<Bytes>> answer_together(std::span<const Request> batch, size_t query_bytes,
                                           AnswerAll answer_all) {
  constexpr size_t kMostAtOnce = 32;  // More would not stay in the cache.
  std::vector<Result<Bytes>> replies;
  std::vector<ByteView> queries;
  std::vector<size_t> places;
  for (const Request& request : batch) {
    if (request.query.size() == query_bytes) {
      queries.push_back(request.query);
      places.push_back(replies.size());
    }
    replies.emplace_back(wrong_size("query", request.query.size(), query_bytes));
  }
  for (size_t first = 0; first < queries.size(); first += kMostAtOnce) {
    size_t next = first;
    const size_t count = std::min(kMostAtOnce, queries.size() - first);
    for (Bytes& reply : answer_all(std::span<const ByteView>(queries).subspan(first, count))) {
      replies[places[next++]] = std::move(reply);
    }
  }
  return replies;
}

// An array of words for each query of a batch.
using WordLists = std::vector<std::vector<u32>>;

// sums[i] += the matrix times vectors[i], from word `first` of that on.
inline void multiply_each(const ByteMatrix& matrix, const WordLists& vectors, size_t first,
                          WordLists& sums, ThreadPool& pool) {
  std::vector<ByteMatrix::Product> products;
  products.reserve(vectors.size());
  for (size_t i = 0; i < vectors.size(); ++i)
    products.push_back({&vectors[i][first], sums[i].data()});
  matrix.multiply(products, pool);
}

}  // namespace blindfetch
