// Package launch runs kernels on given memory: in the interpreter, or in a process of its own built by gpu2cpu or by
// nvcc. Each way takes a Job and returns the final contents of its buffers, for the caller to free.
package launch

import (
	"fmt"

	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// Job is launches that run one after another, on the same buffers.
type Job struct {
	Buffers  []Buffer
	Launches []Launch
}

// Launch is one launch.
type Launch struct {
	Kernel      string // its symbol
	Grid, Block [3]int
	SharedBytes int
	Args        []Arg
}

// Buffer is device memory and its contents before the first launch.
type Buffer struct {
	Name     string
	ElemSize int // for messages
	Size     int
	Fill     func(data []byte) error // it is called for each run, so that the contents need not be kept
	Pointers []Pointer
	// Variable is the symbol of the variable at whose start it lies, if any. With no Fill, that keeps its initial value.
	Variable string
}

// Arg is the bytes of a value, and the addresses that go into them.
type Arg struct {
	Bytes    []byte
	Pointers []Pointer
}

// Pointer puts the address of a byte of a buffer into the 8 bytes from At on.
type Pointer struct{ At, Buffer, Offset int }

// blame says which launch an error is of, where there is a choice.
func (j *Job) blame(launch int, err error) error {
	if len(j.Launches) == 1 {
		return err
	}
	return fmt.Errorf("%s, launch %d of %d: %w", signature.Name(j.Launches[launch].Kernel), launch+1, len(j.Launches), err)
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
