package difftest

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
)

// TestPassFilesKeepTheirMeaning interprets each kernel of cpuify's file tests as it goes in and as it is expected to
// come out, so that an expectation cannot be accepted if it is wrong. A run counts only if the input has a meaning
// in it: it does not fault, and gives one result in every order.
func TestPassFilesKeepTheirMeaning(t *testing.T) {
	files, _ := filepath.Glob("../../../cpuify/testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("no test files")
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		before, err := parallel.Parse(file, string(archive.Files[0].Data))
		if err != nil {
			t.Fatal(err)
		}
		// The expectation may be an error, or remarks alone.
		after, err := parallel.Parse(file, string(archive.Files[1].Data))
		if err != nil || len(after.Funcs) == 0 {
			continue
		}
		if name := filepath.Base(file); compareKernels(t, name, before, after) == 0 {
			t.Errorf("%s: no run has a meaning; take the race or the stray access out of its input", name)
		}
	}
}

// compareKernels returns how many runs it has compared.
func compareKernels(t *testing.T, file string, before, after *parallel.Module) (runs int) {
	for _, versions := range before.Kernels() {
		kernel := versions[0]
		// Rows or blocks that a kernel cannot tell apart would race.
		extent := func(code parallel.Opcode, axis parallel.Kind) int {
			if kernel.Body.Find(func(op *parallel.Op) bool { return op.Code == code && op.Kind == axis }) == nil {
				return 1
			}
			return 3
		}
		blocks, rows := extent(parallel.OpBlockIdx, parallel.X), extent(parallel.OpThreadIdx, parallel.Y)
		for _, block := range [][3]int{kernel.Kernel.Block, {1, 1, 1}, {32, 1, 1}, {20, rows, 1}} {
			if block[0] == 0 || !kernel.Kernel.Accepts(block) {
				continue
			}
			for _, number := range []int{1, 3, 32, 70} {
				launch := interp.Launch{Grid: [3]int{blocks, 1, 1}, Block: block}
				run := func(m *parallel.Module, order interp.Order, seed uint64) ([]byte, error) {
					return runOnNumbers(m, kernel, launch, number, interp.Options{
						Order: order, Seed: seed, MaxSteps: 1 << 20, IdleLanes: m == after, Cooperative: true,
					})
				}
				want, err := run(before, interp.Forward, 1)
				backward, _ := run(before, interp.Backward, 2)
				shuffled, _ := run(before, interp.Random, 3)
				if err != nil || !bytes.Equal(want, backward) || !bytes.Equal(want, shuffled) {
					continue
				}
				runs++
				if got, err := run(after, interp.Random, 4); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%s: @%s differs with %d and blocks of %v: %v", file, kernel.Name, number, block, err)
				}
			}
		}
	}
	return runs
}

// runOnNumbers passes a kernel one number for each scalar, and an array of small ones for each pointer. It returns what
// the arrays then hold.
func runOnNumbers(m *parallel.Module, kernel *parallel.Func, launch interp.Launch, number int, options interp.Options) ([]byte, error) {
	machine := interp.New(m, options)
	var arrays [][]byte
	newArray := func() uint64 {
		array := bytes.Repeat([]byte("\x01\x00\x00\x00\x04\x00\x00\x00\x00\x00\x00\x00"), 1<<12)
		arrays = append(arrays, array)
		return machine.Alloc("an array", array)
	}
	for i, parameter := range kernel.Body.Args() {
		switch {
		case parameter.Type != parallel.Ptr:
			launch.Args = append(launch.Args, parallel.ConstInt(parallel.Int(parameter.Type.Bits), int64(number)).Bits())
		case kernel.Params[i].Size > 0: // a struct may start with a pointer
			first := newArray()
			launch.Args = append(launch.Args, newArray())
			binary.LittleEndian.PutUint64(arrays[len(arrays)-1], first)
		default:
			launch.Args = append(launch.Args, newArray()+1<<12)
		}
	}
	err := machine.Launch(kernel.Kernel.Symbol, launch)
	return slices.Concat(arrays...), err
}
