package launch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"gpu2cpu/internal/target"
)

// guardBytes is the size of the zone on each side of a buffer that the kernel must leave alone.
const guardBytes = 4096

// Program is an executable and the machine that it is for.
type Program struct {
	Path    string
	Machine target.Machine
	// Listener, if set, hears all that the program prints.
	Listener io.Writer
}

// Run runs a job in a new process of a program from Build or BuildWithNVCC.
func (p Program) Run(ctx context.Context, job *Job, limit time.Duration) ([][]byte, error) {
	file, err := os.CreateTemp("", "gpu2cpu-result-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	if err := file.Close(); err != nil {
		return nil, err
	}
	output, err := p.Execute(ctx, limit, "", job.encode(), job.Kernel, file.Name())
	if err != nil {
		return nil, withOutput(err, output)
	}
	result, err := os.ReadFile(file.Name())
	if err != nil {
		return nil, err
	}
	buffers, err := job.decode(result)
	return buffers, withOutput(err, output)
}

// Execute runs the program in a folder, or the current one, and returns the end of what it printed. It kills the
// program and its children when the time is up.
func (p Program) Execute(ctx context.Context, limit time.Duration, dir string, stdin []byte, args ...string) (string, error) {
	line, err := p.Machine.CommandLine(p.Path, args...)
	if err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	output := &tail{listener: p.Listener}
	cmd := exec.CommandContext(limited, line[0], line[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(stdin), output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	switch err = cmd.Run(); {
	case err == nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("it did not finish in %v", limit)
	case cmd.ProcessState != nil:
		err = fmt.Errorf("the process failed (%w)", err)
	}
	return strings.TrimSpace(string(output.text)), err
}

// tail keeps the end of what is written to it.
type tail struct {
	text     []byte
	listener io.Writer
}

func (t *tail) Write(more []byte) (int, error) {
	const kept = 4096
	t.text = append(t.text, more...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	if t.listener != nil {
		return t.listener.Write(more)
	}
	return len(more), nil
}

func withOutput(err error, output string) error {
	if err == nil || output == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, output)
}

// guardZones returns bytes that differ between buffers, so that a copy from one zone to another shows.
func guardZones(buffer int) (before, after []byte) {
	zones := make([]byte, 2*guardBytes)
	_, _ = rand.NewChaCha8([32]byte{byte(buffer), byte(buffer >> 8)}).Read(zones) // it never fails
	return zones[:guardBytes], zones[guardBytes:]
}

// encode lays the job out as harness.c reads it.
func (j *Job) encode() []byte {
	var data []byte
	words := func(values ...int) {
		for _, v := range values {
			data = binary.LittleEndian.AppendUint64(data, uint64(v))
		}
	}
	words(j.Grid[:]...)
	words(j.Block[:]...)
	words(j.SharedBytes, guardBytes, len(j.Buffers))
	for i, b := range j.Buffers {
		before, after := guardZones(i)
		words(len(b.Data) + 2*guardBytes)
		data = append(append(append(data, before...), b.Data...), after...)
		words(len(b.Name) + 1)
		data = append(append(data, b.Name...), 0)
	}
	words(len(j.Args))
	for _, arg := range j.Args {
		if words(len(arg.Bytes)); arg.Bytes == nil {
			words(arg.Buffer)
		}
		data = append(data, arg.Bytes...)
	}
	return data
}

var errNoResult = errors.New("the process ended without a result")

func (j *Job) decode(result []byte) ([][]byte, error) {
	if len(result) < 8 {
		return nil, errNoResult
	}
	if code := int64(binary.LittleEndian.Uint64(result)); code != 0 {
		return nil, fmt.Errorf("the launch failed with CUDA error %d%s", code, errorMeanings[code])
	}
	var buffers [][]byte
	rest := result[8:]
	for i, b := range j.Buffers {
		size := len(b.Data)
		if len(rest) < size+2*guardBytes {
			return nil, errNoResult
		}
		before, after := guardZones(i)
		for at := range guardBytes {
			switch {
			case rest[guardBytes+size+at] != after[at]:
				return nil, b.overrun((size + at) / b.ElemSize)
			case rest[guardBytes-1-at] != before[guardBytes-1-at]:
				return nil, b.overrun(-1 - at/b.ElemSize)
			}
		}
		buffers, rest = append(buffers, rest[guardBytes:][:size]), rest[size+2*guardBytes:]
	}
	return buffers, nil
}

var errorMeanings = map[int64]string{
	9: " (invalid configuration)", 700: " (illegal address)", 710: " (assert)", 716: " (misaligned address)", 719: " (trap)",
}

func (b Buffer) overrun(index int) error {
	return fmt.Errorf("the kernel wrote %s[%d], outside its %d elements", b.Name, index, len(b.Data)/b.ElemSize)
}
