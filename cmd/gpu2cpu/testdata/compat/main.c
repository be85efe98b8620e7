/* Calls the entries that kernels.h declares. */
#include <stdio.h>

#include "kernels.h"

int main(void) {
  const unsigned one[3] = {1, 1, 1}, two[3] = {2, 1, 1}, four[3] = {4, 1, 1}, wide[3] = {64, 1, 1};
  int in[128], total = 0, out[4];
  for (int i = 0; i < 128; i++) in[i] = i;
  struct { float x, y, z, w; } colour __attribute__((aligned(16))) = {1, 0, 0, 0.5}, pixels[2] __attribute__((aligned(16)));
  struct { int count; float by; } s = {3, 2};
  float x[3] = {1, 4, 9}, y[3];
  int failed = blas_sum_int_64_launch(two, wide, 0, in, &total) || paint_launch(one, two, 0, pixels, &colour) ||
               scale_launch(one, four, 4 * sizeof(float), &s, x, y, 1) || services_launch(one, four, 0, out, 5);
  printf("%d; %g %g; %g %g %g; %d %d\n", total, pixels[1].x, pixels[1].w, y[0], y[1], y[2], out[0], out[2]);
  return failed;
}
