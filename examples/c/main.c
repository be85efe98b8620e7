// Calls a translated kernel from C.
#include <stdio.h>

#include "saxpy.h"

int main(void) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30};
  const unsigned grid[3] = {1, 1, 1}, block[3] = {256, 1, 1};
  int error = saxpy_launch(grid, block, 0, 3, 2.0f, x, y);
  if (error) {
    fprintf(stderr, "CUDA error %d\n", error);
    return 1;
  }
  printf("%g %g %g\n", y[0], y[1], y[2]);
  return 0;
}
