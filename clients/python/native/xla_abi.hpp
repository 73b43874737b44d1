// The part of XLA's foreign function interface that the handler uses, so that the package builds without JAX.
// These layouts are version 0.3's. Later versions only add members at the ends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace whitecap::python::xla {

struct Extension;
struct Execution;
struct Failure;

/// How most of XLA's structs begin. `size` is that of the whole struct, up to the end of its last member.
struct Header {
  std::size_t size;
  Extension* extension;
};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

/// A call that has one of this kind asks what the handler is, and runs nothing.
constexpr int metadata_extension = 1;

struct Extension {
  std::size_t size;
  int kind;
  Extension* next;
  Metadata* metadata;
};

enum class Code : int { invalid_argument = 3, resource_exhausted = 8, internal = 13 };

struct FailureRequest {
  Header header;
  const char* message;
  Code code;
};

struct StreamRequest {
  Header header;
  Execution* execution;
  void* stream;
};

struct AllocationRequest {
  Header header;
  Execution* execution;
  std::size_t bytes;
  std::size_t alignment;
  void* data;
};

struct ReleaseRequest {
  Header header;
  Execution* execution;
  std::size_t bytes;
  void* data;
};

struct DeviceRequest {
  Header header;
  Execution* execution;
  std::int32_t ordinal;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Failure* (*fail)(FailureRequest*);
  const void* before_stream[3];
  Failure* (*stream)(StreamRequest*);
  const void* before_allocate[4];
  Failure* (*allocate)(AllocationRequest*);
  Failure* (*release)(ReleaseRequest*);
  const void* before_device[6];
  Failure* (*device)(DeviceRequest*);
};

struct Buffer {
  Header header;
  int dtype;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  std::size_t size;
};

/// The handler's attributes are all text.
struct Attributes {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const Text* const* values;
};

struct Call {
  Header header;
  const Api* api;
  Execution* execution;
  int stage;
  Buffers inputs;
  Buffers outputs;
  Attributes attributes;
};

}  // namespace whitecap::python::xla
