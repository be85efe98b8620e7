// Package launch runs one kernel on given memory: in the interpreter, or in a process of its own built by gpu2cpu or
// by nvcc. Each way takes a Job and returns the final contents of its buffers, for the caller to free.
package launch

import (
	"encoding/binary"
	"slices"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
)

// Job is one launch.
type Job struct {
	Kernel      string // its symbol
	Grid, Block [3]int
	SharedBytes int
	Buffers     []Buffer
	Args        []Arg
}

// Buffer is device memory and its contents before the launch.
type Buffer struct {
	Name     string
	ElemSize int // for messages
	Size     int
	Fill     func(data []byte) error // it is called for each launch, so that the contents need not be kept
}

// Arg is the bytes of a value or, if there are none, the address of a buffer.
type Arg struct {
	Bytes  []byte
	Buffer int
}

// Interpret runs a job in the interpreter.
func Interpret(m *parallel.Module, job *Job, options interp.Options) (*Memory, error) {
	memory, err := job.load()
	if err != nil {
		return nil, err
	}
	machine := interp.New(m, options)
	var addresses []uint64
	for i, b := range job.Buffers {
		addresses = append(addresses, machine.Alloc(b.Name, memory.Buffers[i]))
	}
	call := interp.Launch{Grid: job.Grid, Block: job.Block, SharedBytes: job.SharedBytes}
	kernel := Find(m, job.Kernel)
	for i, arg := range job.Args {
		switch {
		case arg.Bytes == nil:
			call.Args = append(call.Args, addresses[arg.Buffer])
		case kernel != nil && i < len(kernel.Params) && IsStruct(kernel.Params[i]):
			call.Args = append(call.Args, machine.Alloc(kernel.Params[i].Name, slices.Clone(arg.Bytes)))
		default:
			call.Args = append(call.Args, binary.LittleEndian.Uint64(slices.Concat(arg.Bytes, make([]byte, 8))))
		}
	}
	if err := machine.Launch(job.Kernel, call); err != nil {
		memory.Free()
		return nil, err
	}
	return memory, nil
}

// Find returns the first version of a kernel, or nil.
func Find(m *parallel.Module, symbol string) *parallel.Func {
	for _, f := range m.Funcs {
		if f.Kernel != nil && f.Kernel.Symbol == symbol {
			return f
		}
	}
	return nil
}

// IsStruct reports whether a kernel takes a parameter as a struct by value.
func IsStruct(p parallel.Param) bool { return p.Align != 0 }
