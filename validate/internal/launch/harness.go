package launch

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// Harness is a program from Build or BuildWithNVCC, which runs jobs.
type Harness struct {
	Program
	// BoundsOnly has one with the sanitizer's checks look only at where accesses go.
	BoundsOnly bool
}

// LaunchFunction is what a harness calls for each launch.
const LaunchFunction = "gpu2cpu_harness_launch"

// Run runs a job in a new process. The memory is nil if the outcome has an error, which wraps a Fault if a kernel failed.
func (h Harness) Run(ctx context.Context, job *Job, limit time.Duration) (*Memory, Outcome) {
	m, err := h.prepare(job, false)
	if err != nil {
		return nil, Outcome{Err: err}
	}
	const firstExtraFile = 3
	outcome := h.executeWithLog(ctx, limit, m.arguments(firstExtraFile), func(cmd *exec.Cmd) { cmd.ExtraFiles = []*os.File{m.file} })
	word := func(at int) int { return int(binary.LittleEndian.Uint64(m.whole[8*at:])) }
	switch finished, code, last := word(0), word(1), min(word(2), len(job.Launches)-1); {
	case outcome.Err != nil:
		outcome.Err = job.blame(last, outcome.Err)
	case finished != 1:
		outcome.Err = errors.New("the process ended without a result")
	case code != 0:
		outcome.Err = job.blame(last, Fault(code))
	default:
		outcome.Err = m.checkGuards(job.Buffers)
	}
	if outcome.Err != nil {
		m.Free()
		return nil, outcome
	}
	return m, outcome
}

// CommandLine returns a command that runs a job, any number of times, in the children of the program that takes this
// process's place.
func (h Harness) CommandLine(job *Job) ([]string, error) {
	m, err := h.prepare(job, true)
	if err != nil {
		return nil, err
	}
	defer m.Free()
	inherited, err := unix.Dup(int(m.file.Fd()))
	return append([]string{h.Path}, m.arguments(inherited)...), err
}

func (m *Memory) arguments(descriptor int) []string {
	return []string{fmt.Sprint(descriptor), fmt.Sprint(len(m.whole))}
}

func (h Harness) prepare(job *Job, repeatable bool) (*Memory, error) {
	m, err := job.load()
	if err != nil {
		return nil, err
	}
	m.setGuards()
	var e encoder
	e.flag(h.BoundsOnly)
	e.flag(repeatable)
	e.job(job, m.offsets)
	if _, err := m.file.WriteAt(e, int64(len(m.whole))); err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

// encoder lays a job out as harness.c reads it.
type encoder []byte

func (e *encoder) words(values ...int) {
	for _, v := range values {
		*e = binary.LittleEndian.AppendUint64(*e, uint64(v))
	}
}

func (e *encoder) flag(set bool) {
	if set {
		e.words(1)
	} else {
		e.words(0)
	}
}

func (e *encoder) bytes(data string) {
	e.words(len(data))
	*e = append(*e, data...)
}

func (e *encoder) pointers(list []Pointer) {
	e.words(len(list))
	for _, p := range list {
		e.words(p.At, p.Buffer, p.Offset)
	}
}

func (e *encoder) job(j *Job, offsets []int) {
	e.words(len(j.Buffers))
	for i, b := range j.Buffers {
		e.words(offsets[i], b.Size)
		e.bytes(b.Name)
		e.bytes(b.Variable)
		e.flag(b.Fill != nil)
	}
	for _, b := range j.Buffers {
		e.pointers(b.Pointers)
	}
	e.words(len(j.Launches))
	for _, l := range j.Launches {
		e.bytes(l.Kernel)
		e.words(l.Grid[:]...)
		e.words(l.Block[:]...)
		e.words(l.SharedBytes, len(l.Args))
		for _, arg := range l.Args {
			e.bytes(string(arg.Bytes))
			e.pointers(arg.Pointers)
		}
	}
}
