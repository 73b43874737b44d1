// A private MPI communicator, on which ranks agree about their arguments and their failures.
#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "whitecap/context.hpp"

namespace whitecap::mpi {

/// Inside a catch block: the exception as a status and a sentence.
Error current_error();

[[noreturn]] inline void refuse(const std::string& reason) { throw Error(WHITECAP_INVALID_ARGUMENT, reason); }

/// Throws unless MPI is running and this is a communicator within one group.
void require_usable(MPI_Comm communicator);

class Communicator {
 public:
  /// Duplicates the caller's, so that their messages and ours never meet.
  explicit Communicator(MPI_Comm callers);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] MPI_Comm get() const { return handle_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Runs work that needs no other rank. If it throws anywhere, every rank throws the lowest failing rank's error.
  void together(const std::function<void()>& work) const;

  /// Throws on every rank unless all give the same words for `what`.
  void require_same(const std::string& what, const std::string& mine) const;

  /// Every rank's value, by rank.
  template <typename T>
  [[nodiscard]] std::vector<T> gather(const T& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    MPI_Allgather(&mine, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle_);
    return all;
  }

 private:
  [[nodiscard]] std::string broadcast(std::string text, int root) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace whitecap::mpi
