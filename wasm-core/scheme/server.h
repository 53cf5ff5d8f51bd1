// The server's half of a scheme. It sees rows and ciphertexts, and no secret type.
#pragma once

#include <memory>

#include "base/thread_pool.h"
#include "scheme/scheme.h"

namespace blindfetch {

// One client's uploaded keys, checked and expanded.
class StoredKeys {
 public:
  virtual ~StoredKeys() = default;
};

// A query, expanded once for many tables of the same shape and parameters.
class Selection {
 public:
  virtual ~Selection() = default;
};

struct Request {
  const StoredKeys* keys;  // Null where the scheme stores none.
  ByteView query;
};

inline Error unknown_keys() {
  return {"KEYS_UNKNOWN", "The query names no keys for this dataset; upload them again."};
}

inline Error foreign_selection() {
  return {"INVALID_ARGUMENT", "The query was expanded for a table of another shape."};
}

// A prepared table. Any number of const calls may run at once, but none during a write.
class Table {
 public:
  virtual ~Table() = default;

  // Replaces whole rows, in runs of Costs::write_unit; the table's last run may be shorter.
  virtual Status write(u64 first_row, ByteView rows, ThreadPool& pool) = 0;

  // Must come between the last write and the next answer. Returns what brings a client's hint from
  // the last commit to this one.
  virtual Result<Bytes> commit(ThreadPool& /*pool*/) { return Bytes{}; }

  // What a client downloads before it decodes, if the scheme has a hint.
  virtual ByteView hint() const { return {}; }

  virtual Result<std::unique_ptr<StoredKeys>> load_keys(ByteView /*upload*/) const {
    return Error{"MESSAGE_MALFORMED", "This dataset's scheme takes no key upload."};
  }

  // All that a committed table remembers. Another table with the same parameters that is given
  // these bytes, and then `adopt_image`, answers as this one does.
  virtual std::vector<std::span<u8>> image() = 0;
  virtual void adopt_image() {}

  // One result per request, in order. A bad request fails alone.
  virtual std::vector<Result<Bytes>> answer(std::span<const Request> batch,
                                            ThreadPool& pool) const = 0;

  // `answer` in two steps. A selection holds its working memory, so it serves one call at a time.
  virtual Result<std::unique_ptr<Selection>> select(const Request& /*request*/,
                                                    ThreadPool& /*pool*/) const {
    return Error{"UNSUPPORTED", "This scheme cannot reuse a query."};
  }
  virtual Result<Bytes> answer_selection(Selection& /*selection*/, ThreadPool& /*pool*/) const {
    return foreign_selection();
  }
};

// Table::answer, for a scheme whose queries share no work.
template <class Answer>
std::vector<Result<Bytes>> answer_each(std::span<const Request> batch, Answer answer) {
  std::vector<Result<Bytes>> replies;
  replies.reserve(batch.size());
  for (const Request& request : batch) replies.push_back(answer(request));
  return replies;
}

// Checks the arguments of Table::write.
Status check_run(const Shape& shape, const Costs& costs, u64 first_row, size_t bytes);

class Split;

struct ServerScheme {
  const char* name;
  Result<Parameters> (*choose)(const Shape& shape);
  Result<Costs> (*describe)(const Shape& shape, const Parameters& parameters);
  Result<std::unique_ptr<Table>> (*open)(const Shape& shape, const Parameters& parameters);
  // Into `wanted` shards, or as many as the table allows; see scheme/split.h.
  Result<std::unique_ptr<Split>> (*split)(const Shape& shape, const Parameters& parameters,
                                          u64 wanted);
};

std::span<const ServerScheme> server_schemes();
Result<const ServerScheme*> find_scheme(std::string_view name);

}  // namespace blindfetch
