// Runs the test that the argument names, or lists them all.
#include "harness.h"

Test* Test::all;

int main(int argc, char** argv) {
  for (Test* test = Test::all; test; test = test->next) {
    if (argc == 1) {
      puts(test->name);
    } else if (strcmp(argv[1], test->name) == 0) {
      alarm(60);  // a hang is a failure
      test->run();
      return 0;
    }
  }
  return argc != 1;
}
