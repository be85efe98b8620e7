package launch

import (
	"encoding/binary"
	"slices"

	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
)

// Watch asks who writes a byte of a buffer.
type Watch struct {
	Buffer, Offset int
	Tell           func(launch int, w interp.Write)
}

// Interpret runs a job in the interpreter.
func Interpret(m *parallel.Module, job *Job, options interp.Options, watches ...Watch) (*Memory, error) {
	memory, err := job.load()
	if err != nil {
		return nil, err
	}
	machine := interp.New(m, options)
	addresses, contents := make([]uint64, len(job.Buffers)), slices.Clone(memory.Buffers)
	for i, b := range job.Buffers {
		if b.Variable == "" {
			addresses[i] = machine.Alloc(b.Name, contents[i])
		} else if addresses[i], contents[i] = machine.Variable(b.Variable); b.Fill != nil {
			copy(contents[i], memory.Buffers[i])
		}
	}
	relocate := func(data []byte, pointers []Pointer) []byte {
		for _, p := range pointers {
			binary.LittleEndian.PutUint64(data[p.At:], addresses[p.Buffer]+uint64(p.Offset))
		}
		return data
	}
	for i, b := range job.Buffers {
		relocate(contents[i], b.Pointers)
	}
	running := 0
	for _, w := range watches {
		machine.Watch(addresses[w.Buffer]+uint64(w.Offset), func(write interp.Write) { w.Tell(running, write) })
	}
	for ; running < len(job.Launches); running++ {
		l := job.Launches[running]
		call, params := interp.Launch{Grid: l.Grid, Block: l.Block, SharedBytes: l.SharedBytes}, Find(m, l.Kernel).Params
		for i, arg := range l.Args {
			if data := relocate(slices.Clone(arg.Bytes), arg.Pointers); signature.IsStruct(params[i]) {
				call.Args = append(call.Args, machine.Alloc(params[i].Name, data))
			} else {
				call.Args = append(call.Args, binary.LittleEndian.Uint64(append(data, make([]byte, 8)...)))
			}
		}
		if err := machine.Launch(l.Kernel, call); err != nil {
			memory.Free()
			return nil, job.blame(running, err)
		}
	}
	for i, b := range job.Buffers {
		if b.Variable != "" {
			copy(memory.Buffers[i], contents[i])
		}
	}
	return memory, nil
}
