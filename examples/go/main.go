// Command example calls a translated kernel from Go. CGO_CFLAGS and CGO_LDFLAGS say where the module is.
package main

// #include "saxpy.h"
import "C"

import (
	"fmt"
	"log"
)

func main() {
	x, y := []C.float{1, 2, 3}, []C.float{10, 20, 30}
	grid, block := [3]C.uint{1, 1, 1}, [3]C.uint{256, 1, 1}
	if code := C.saxpy_launch(&grid[0], &block[0], 0, C.int(len(x)), 2, &x[0], &y[0]); code != 0 {
		log.Fatalf("CUDA error %d", code)
	}
	fmt.Println(y[0], y[1], y[2])
}
