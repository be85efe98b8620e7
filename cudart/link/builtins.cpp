// A helper that clang calls on AArch64, and that libgcc lacks.

// The product of two signed 128-bit numbers, and whether it overflows.
extern "C" __attribute__((weak, visibility("default"))) __int128 __muloti4(__int128 x, __int128 y,
                                                                           int* overflows) {
  using Unsigned = unsigned __int128;
  Unsigned a = x < 0 ? -Unsigned(x) : x, b = y < 0 ? -Unsigned(y) : y;
  Unsigned most = (Unsigned(1) << 127) - ((x < 0) == (y < 0));
  *overflows = b != 0 && a > most / b;
  return Unsigned(x) * Unsigned(y);
}
