package cudart_test

import (
	"fmt"
	"math/bits"
	"strconv"
	"testing"

	"gpu2cpu/internal/clang"
)

// TestScaling holds the operations that a launch costs the pool to the logarithm of the workers.
func TestScaling(t *testing.T) {
	cc, err := clang.Find()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	runIn(t, dir, cc.Path, "-std=c++17", "-Wall", "-Werror", "-I", sourcePaths(t, ".")[0],
		sourcePaths(t, "testdata/scaling/count.cpp")[0], "-o", "count", "-pthread", "-lstdc++")
	for _, workers := range []uint{4, 16, 64, 256} {
		var caller, writes, chain int
		if _, err := fmt.Sscan(runIn(t, dir, "./count", strconv.Itoa(int(workers))), &caller, &writes, &chain); err != nil {
			t.Fatal(err)
		}
		t.Logf("%3d workers: %3d operations of the caller, %2d writes to one word, a chain of %3d", workers, caller, writes, chain)
		if levels := bits.Len(workers); caller > 16*levels || writes > 4*levels || chain > 40*levels {
			t.Errorf("with %d workers, that is more than %d levels of a tree explain", workers, levels)
		}
	}
}
