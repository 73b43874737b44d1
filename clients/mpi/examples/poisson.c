/* Solves Poisson's equation, laplacian(u) = f, on a periodic cube of side 2 pi that is spread over the MPI ranks. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <whitecap/mpi.h>

enum { n = 48 };

#define CHECK(call) ((call) == WHITECAP_SUCCESS ? (void)0 : fail(whitecap_last_error()))
#define CHECK_MPI(call) ((call) == WHITECAP_SUCCESS ? (void)0 : fail(whitecap_mpi_last_error()))

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int64_t volume(whitecap_mpi_box box) { return box.length[0] * box.length[1] * box.length[2]; }

/* Where a row-major box's element lies along an axis of the whole array. */
static int64_t position(whitecap_mpi_box box, int64_t element, int axis) {
  for (int faster = 2; faster > axis; --faster) element /= box.length[faster];
  return box.start[axis] + element % box.length[axis];
}

/* The solution that the program should find, whose Laplacian is -14 times itself. */
static double exact(whitecap_mpi_box box, int64_t element) {
  const double h = 2 * acos(-1) / n;
  return sin(h * (double)(position(box, element, 0) + 2 * position(box, element, 1))) *
         cos(h * (double)(3 * position(box, element, 2)));
}

int main(int argc, char** argv) {
  int provided = 0; /* Whitecap starts threads, which never call MPI. */
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  whitecap_context* context = NULL;
  CHECK(whitecap_context_create(NULL, &context));

  /* The spectrum stays transposed, which saves an exchange each way. */
  whitecap_mpi_problem problem = {.kind = WHITECAP_R2C, .precision = WHITECAP_F64, .rank = 3, .shape = {n, n, n}};
  const int64_t spectrum_shape[] = {n, n, n / 2 + 1};
  whitecap_mpi_box grid, modes;
  CHECK_MPI(whitecap_mpi_propose(MPI_COMM_WORLD, 3, problem.shape, WHITECAP_MPI_PENCILS, &grid));
  CHECK_MPI(whitecap_mpi_propose(MPI_COMM_WORLD, 3, spectrum_shape, WHITECAP_MPI_TRANSPOSED_PENCILS, &modes));

  whitecap_mpi_plan *forward = NULL, *backward = NULL;
  problem.input.box = grid;
  problem.output.box = modes;
  CHECK_MPI(whitecap_mpi_plan_create(context, MPI_COMM_WORLD, &problem, &forward));
  problem.kind = WHITECAP_C2R;
  problem.input.box = modes;
  problem.output.box = grid;
  CHECK_MPI(whitecap_mpi_plan_create(context, MPI_COMM_WORLD, &problem, &backward));

  const size_t grid_bytes = volume(grid) * sizeof(double), mode_bytes = volume(modes) * 2 * sizeof(double);
  void *u = NULL, *spectrum = NULL;
  CHECK(whitecap_malloc(context, grid_bytes, &u));
  CHECK(whitecap_malloc(context, mode_bytes, &spectrum));
  double* host = malloc(grid_bytes > mode_bytes ? grid_bytes : mode_bytes);

  for (int64_t i = 0; i < volume(grid); ++i) host[i] = -14 * exact(grid, i);
  CHECK(whitecap_copy(context, u, host, grid_bytes, NULL));
  CHECK_MPI(whitecap_mpi_execute(forward, u, spectrum, WHITECAP_FORWARD, 1, NULL));

  /* Divides by -|k|^2. A GPU program would do this in a kernel of its own. */
  CHECK(whitecap_copy(context, host, spectrum, mode_bytes, NULL));
  for (int64_t i = 0; i < 2 * volume(modes); ++i) {
    double k2 = 0;
    for (int axis = 0; axis < 3; ++axis) k2 += pow(remainder((double)position(modes, i / 2, axis), n), 2);
    host[i] = k2 > 0 ? -host[i] / k2 : 0;
  }
  CHECK(whitecap_copy(context, spectrum, host, mode_bytes, NULL));
  CHECK_MPI(whitecap_mpi_execute(backward, spectrum, u, WHITECAP_INVERSE, 1.0 / (n * n * n), NULL));

  CHECK(whitecap_copy(context, host, u, grid_bytes, NULL));
  double squares = 0;
  for (int64_t i = 0; i < volume(grid); ++i) squares += pow(host[i] - exact(grid, i), 2);
  MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const double error = sqrt(squares / (n * n * n));
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("RMS error %.1e on %s\n", error, whitecap_context_device(context));

  free(host);
  whitecap_free(context, spectrum);
  whitecap_free(context, u);
  whitecap_mpi_plan_destroy(backward);
  whitecap_mpi_plan_destroy(forward);
  whitecap_context_destroy(context);
  MPI_Finalize();
  return error < 1e-13 ? 0 : 1;
}
