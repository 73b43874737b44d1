#include "clients/mpi/communicator.hpp"

#include <new>
#include <optional>

namespace whitecap::mpi {
namespace {

bool running() {
  int started = 0;
  int finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {WHITECAP_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {WHITECAP_INTERNAL_ERROR, error.what()};
  }
}

void require_usable(MPI_Comm communicator) {
  if (!running()) refuse("MPI is not running: call this between MPI_Init and MPI_Finalize");
  if (communicator == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
  int between_groups = 0;
  MPI_Comm_test_inter(communicator, &between_groups);
  if (between_groups != 0) refuse("the communicator is an intercommunicator");
}

Communicator::Communicator(MPI_Comm callers) {
  require_usable(callers);
  if (MPI_Comm_dup(callers, &handle_) != MPI_SUCCESS) {
    throw Error(WHITECAP_OUT_OF_MEMORY, "MPI cannot duplicate the communicator");
  }
  // A failure of MPI itself cannot be told to the other ranks, who would wait for ever. So it ends the job.
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (running()) MPI_Comm_free(&handle_);
}

void Communicator::together(const std::function<void()>& work) const {
  std::optional<Error> error;
  try {
    work();
  } catch (...) {
    error = current_error();
  }
  int culprit = error ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, handle_);
  if (culprit == size_) return;

  int status = error ? error->status() : WHITECAP_SUCCESS;
  MPI_Bcast(&status, 1, MPI_INT, culprit, handle_);
  throw Error(static_cast<whitecap_status>(status),
              "rank " + std::to_string(culprit) + ": " + broadcast(error ? error->what() : "", culprit));
}

void Communicator::require_same(const std::string& what, const std::string& mine) const {
  const std::string first = broadcast(mine, 0);
  together([&] {
    if (mine != first) refuse("the ranks disagree on " + what + ": (" + mine + ") here, and (" + first + ") on rank 0");
  });
}

std::string Communicator::broadcast(std::string text, int root) const {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, handle_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_);
  return text;
}

}  // namespace whitecap::mpi
