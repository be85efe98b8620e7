package difftest

import (
	"encoding/binary"
	"errors"
	"slices"

	"gpu2cpu/validate/internal/launch"
	"gpu2cpu/validate/internal/random"
)

func jobFor(c *random.Case) *launch.Job {
	job := &launch.Job{Kernel: c.Name, Grid: c.Grid, Block: c.Block, SharedBytes: c.SharedBytes}
	for _, b := range c.Buffers {
		at := slices.IndexFunc(job.Buffers, func(earlier launch.Buffer) bool { return earlier.Name == b.Alias })
		if at < 0 {
			data := b.Initial()
			at, job.Buffers = len(job.Buffers), append(job.Buffers, launch.Buffer{Name: b.Name, ElemSize: len(data) / b.Count, Data: data})
		}
		job.Args = append(job.Args, launch.Arg{Buffer: at})
	}
	for _, n := range c.Scalars {
		job.Args = append(job.Args, launch.Arg{Bytes: binary.LittleEndian.AppendUint32(nil, uint32(n))})
	}
	return job
}

func compare(c *random.Case, job *launch.Job, results [][]byte) error {
	var mismatches []error
	for i, b := range c.Buffers {
		if b.Alias == "" {
			mismatches = append(mismatches, b.Check(results[job.Args[i].Buffer]))
		}
	}
	return errors.Join(mismatches...)
}
