// Conversions between the core and Node-API, and work off the event loop.
#pragma once

#include <napi.h>

#include <functional>
#include <new>
#include <optional>

#include "base/bytes.h"
#include "base/result.h"

namespace blindfetch::node {

inline Napi::Error to_js(Napi::Env env, const Error& error) {
  Napi::Error js = Napi::Error::New(env, error.message);
  js.Set("code", error.code);
  return js;
}

inline Napi::Value to_js(Napi::Env env, const Bytes& bytes) {
  return Napi::Buffer<u8>::Copy(env, bytes.data(), bytes.size());
}

// As to_js, without the copy.
inline Napi::Value hand_over(Napi::Env env, Bytes bytes) {
  if (bytes.empty()) return Napi::Buffer<u8>::New(env, 0);
  auto* kept = new Bytes(std::move(bytes));
  return Napi::Buffer<u8>::NewOrCopy(env, kept->data(), kept->size(),
                                     [kept](Napi::Env, u8*) { delete kept; });
}

inline Error out_of_memory() { return {"OUT_OF_MEMORY", "The system has no memory left."}; }

template <class T>
T unwrap(Napi::Env env, Result<T> result) {
  if (!result) throw to_js(env, result.error());
  return std::move(*result);
}

inline ByteView buffer_of(const Napi::Value& value) {
  const auto array = value.As<Napi::Uint8Array>();
  return {array.Data(), array.ByteLength()};
}

inline u64 whole_number(const Napi::Value& value) {
  return static_cast<u64>(value.As<Napi::Number>().Int64Value());
}

// Gives a function that sets a field of `object` to any kind of number.
inline auto number_setter(Napi::Object& object) {
  return [&object](const char* name, auto value) { object.Set(name, static_cast<double>(value)); };
}

// Runs `work` on a thread of Node's pool, then resolves with `convert` of its result. `inputs` is
// kept from the garbage collector until then, so `work` may read the buffers in it.
template <class T>
Napi::Promise run_async(const Napi::Object& inputs, std::function<Result<T>()> work,
                        std::function<Napi::Value(Napi::Env, T&)> convert) {
  struct Job final : Napi::AsyncWorker {
    explicit Job(const Napi::Object& kept)
        : Napi::AsyncWorker(kept.Env()), inputs(Napi::Persistent(kept)), deferred(kept.Env()) {}

    void Execute() override {
      try {
        result.emplace(work());
      } catch (const std::bad_alloc&) {
        result.emplace(out_of_memory());
      }
    }

    void OnOK() override {
      if (*result) {
        deferred.Resolve(convert(Env(), **result));
      } else {
        deferred.Reject(to_js(Env(), result->error()).Value());
      }
    }

    void OnError(const Napi::Error& error) override { deferred.Reject(error.Value()); }

    Napi::ObjectReference inputs;
    Napi::Promise::Deferred deferred;
    std::function<Result<T>()> work;
    std::function<Napi::Value(Napi::Env, T&)> convert;
    std::optional<Result<T>> result;
  };
  auto* job = new Job(inputs);  // It deletes itself when it ends.
  job->work = std::move(work);
  job->convert = std::move(convert);
  job->Queue();
  return job->deferred.Promise();
}

// A JavaScript value that owns a share of a native object, until it is released or collected.
// Running jobs hold shares of their own, so a release never pulls memory from under one.
using Share = std::shared_ptr<void>;

template <class T>
const napi_type_tag& tag_of() {
  static const napi_type_tag tag{0x626c696e64666574, reinterpret_cast<std::uintptr_t>(&tag)};
  return tag;
}

template <class T>
Napi::Value make_handle(Napi::Env env, std::shared_ptr<T> object) {
  auto* share = new Share(std::move(object));
  auto owner = Napi::External<Share>::New(env, share, [](Napi::Env, Share* gone) { delete gone; });
  owner.TypeTag(&tag_of<T>());
  return owner;
}

template <class T>
std::shared_ptr<T> from_handle(const Napi::Value& value) {
  const auto owner = value.As<Napi::External<Share>>();
  if (!value.IsExternal() || !owner.CheckTypeTag(&tag_of<T>()) || !*owner.Data()) {
    throw to_js(value.Env(),
                Error{"INTERNAL", "A native handle is of the wrong type, or released."});
  }
  return std::static_pointer_cast<T>(*owner.Data());
}

}  // namespace blindfetch::node
