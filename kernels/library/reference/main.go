// Reference writes the inputs and expected outputs of the kernel library:
//
//	go run ./kernels/library/reference kernels/library/data
//
// It computes each result in the plainest serial way, floats in double precision, and uses no part of gpu2cpu.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var groups = map[string]func(*group){
	"attention": attention, "graph": graph, "histogram": histogram, "matrix": matrix,
	"pipeline": pipeline, "reduce": reduce, "scan": scan, "sort": sorting, "stencil": stencil,
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	for name, compute := range groups {
		g := &group{filepath.Join(os.Args[1], name), rand.NewPCG(1, 2)}
		check(os.MkdirAll(g.dir, 0o777))
		compute(g)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// group is the data of one source file.
type group struct {
	dir    string
	random *rand.PCG
}

func (g *group) below(n int) int { return int(g.random.Uint64() % uint64(n)) }

// integers returns values from least to greatest.
func (g *group) integers(n, least, greatest int) []int {
	return tabulate(n, func(int) int { return least + g.below(greatest-least+1) })
}

// floats returns values between -1 and 1 that a float32 holds exactly.
func (g *group) floats(n int) []float64 {
	return tabulate(n, func(int) float64 { return float64(g.below(1<<24))/(1<<23) - 1 })
}

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

type number interface{ int | float64 }

func sum[T number](n int, f func(i int) T) (total T) {
	for i := range n {
		total += f(i)
	}
	return total
}

func total[T number](values []T) T { return sum(len(values), func(i int) T { return values[i] }) }

// save writes values as an .npy file of Stored, and returns them.
func save[Stored int8 | uint8 | int32 | uint32 | float32 | float64, T number](g *group, name string, values []T) []T {
	var zero Stored
	header := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%d,), }",
		fmt.Sprintf("%T", zero)[0], binary.Size(zero), len(values))
	start := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	data, err := binary.Append(start, binary.LittleEndian, tabulate(len(values), func(i int) Stored { return Stored(values[i]) }))
	check(err)
	check(os.WriteFile(filepath.Join(g.dir, name+".npy"), data, 0o666))
	return values
}
