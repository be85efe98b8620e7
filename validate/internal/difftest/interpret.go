package difftest

import (
	"encoding/binary"
	"slices"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/random"
)

// isInterpretable reports whether the interpreter, which runs one block at a time and its threads in any order, can
// give a kernel its meaning within maxSteps. Spinning costs steps with the square of the threads that wait.
func isInterpretable(c *random.Case) bool {
	const mostSpins = 64
	return !c.BlocksMeet && !c.InStep && c.Spins <= mostSpins
}

// interpretOnce runs a kernel on a copy of its initial contents, and checks the results.
func interpretOnce(m *parallel.Module, c *random.Case, initial [][]byte, options interp.Options) error {
	machine := interp.New(m, options)
	var contents [][]byte
	var starts []uint64
	for i, b := range allocations(c) {
		contents = append(contents, slices.Clone(initial[i]))
		starts = append(starts, machine.Alloc(b.Name, contents[i]))
	}
	words := func(name string, first, second uint64) uint64 {
		return machine.Alloc(name, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, first), second))
	}
	call := interp.Launch{Grid: c.Grid, Block: c.Block, SharedBytes: c.SharedBytes}
	for _, b := range c.Buffers {
		switch pointer := starts[allocationOf(c, b)] + uint64(b.Offset*b.ElemSize()); b.Route {
		case random.Direct:
			call.Args = append(call.Args, pointer)
		case random.Boxed:
			call.Args = append(call.Args, words(b.Name+"_box", 0, pointer))
		case random.Listed:
			call.Args = append(call.Args, words(b.Name+"_list", pointer, pointer))
		case random.Rebased:
			base := words(b.Name+"_base", 0, 0)
			call.Args = append(call.Args, base, uint64(int64(pointer-base)/int64(b.ElemSize())))
		}
	}
	var box []byte
	for _, n := range c.Scalars {
		if box = binary.LittleEndian.AppendUint32(box, uint32(n)); !c.BoxedScalars {
			call.Args = append(call.Args, uint64(uint32(n)))
		}
	}
	if c.BoxedScalars {
		call.Args = append(call.Args, machine.Alloc("scalars", box))
	}
	if err := machine.Launch(c.Name, call); err != nil {
		return err
	}
	return compare(c, contents)
}
