#pragma once

#include "scheme/client.h"

namespace blindfetch::search {

// Both take Client::query_many, and no single selector.

// A query names 32 terms, of which those beyond the matrix select nothing. Its reply decodes to a
// 32-bit sum for each document.
Result<std::unique_ptr<Client>> open_scores_client(const Shape& shape,
                                                   const Parameters& parameters);
// A reply decodes to the rows that were picked, joined.
Result<std::unique_ptr<Client>> open_rows_client(const Shape& shape, const Parameters& parameters);

}  // namespace blindfetch::search
