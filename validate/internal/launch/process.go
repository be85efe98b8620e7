package launch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
)

// Program is an executable and the machine that it is for.
type Program struct {
	Path    string
	Machine target.Machine
	// BoundsOnly has a program from Build, if it has the sanitizer's checks, look only at where accesses go.
	BoundsOnly bool
}

// Outcome is how a process went.
type Outcome struct {
	Output string // the end of what it printed
	// Err is nil if it exited with 0.
	Err error
	// Verdict says that Err is the program's own judgement, given by its exit status or by abort.
	Verdict bool
	// The runtime logs these apart from the output, which the program may close or redirect, and at once.
	Faults   []Fault
	Findings []diag.Diagnostic // the sanitizer's
	// IgnoredRejections names the errors of launches that ran nothing, and after which the program asked for none.
	IgnoredRejections []string
}

// Explain adds the output to an error.
func (o Outcome) Explain(err error) error {
	if err == nil || o.Output == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, o.Output)
}

// Run runs a job in a new process of a program from Build or BuildWithNVCC. If the kernel fails, the error wraps a Fault.
// The sanitizer's findings come with an error too.
func (p Program) Run(ctx context.Context, job *Job, limit time.Duration) (*Memory, []diag.Diagnostic, error) {
	m, err := job.load()
	if err != nil {
		return nil, nil, err
	}
	m.setGuards()
	outcome := p.executeWithLog(ctx, limit, []string{job.Kernel}, func(cmd *exec.Cmd) {
		cmd.Stdin, cmd.ExtraFiles = bytes.NewReader(job.encode(m, p.BoundsOnly)), []*os.File{m.file}
	})
	switch finished, code := binary.LittleEndian.Uint64(m.whole), int64(binary.LittleEndian.Uint64(m.whole[8:])); {
	case outcome.Err != nil:
		err = outcome.Err
	case finished != 1:
		err = errors.New("the process ended without a result")
	case code != 0:
		err = Fault(code)
	default:
		err = m.checkGuards(job.Buffers)
	}
	if err != nil {
		m.Free()
		return nil, outcome.Findings, outcome.Explain(err)
	}
	return m, outcome.Findings, nil
}

// Execute runs the program in a folder, or the current one. It kills the program and its children when the time is up.
func (p Program) Execute(ctx context.Context, limit time.Duration, dir string, stdin []byte, args ...string) Outcome {
	return p.executeWithLog(ctx, limit, args, func(cmd *exec.Cmd) { cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin) })
}

func (p Program) executeWithLog(ctx context.Context, limit time.Duration, args []string, setUp func(*exec.Cmd)) Outcome {
	log, err := os.CreateTemp("", "gpu2cpu-failures-")
	if err != nil {
		return Outcome{Err: err}
	}
	defer os.Remove(log.Name())
	defer log.Close()
	path, err := filepath.Abs(log.Name())
	if err != nil {
		return Outcome{Err: err}
	}
	outcome := p.execute(ctx, limit, args, func(cmd *exec.Cmd) {
		setUp(cmd)
		cmd.Env = append(cmd.Environ(), "GPU2CPU_FAILURE_LOG="+path)
	})
	text, err := io.ReadAll(log)
	if err == nil {
		err = outcome.readLog(string(text))
	}
	if err != nil {
		return Outcome{Err: err}
	}
	return outcome
}

// readLog takes the lines that the runtime's log_failure has written.
func (o *Outcome) readLog(text string) (err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if code, err := strconv.Atoi(line); err == nil {
			o.Faults = append(o.Faults, Fault(code))
		} else if name, ok := strings.CutPrefix(line, "rejected "); ok {
			o.IgnoredRejections = append(o.IgnoredRejections, name)
		} else if line == "heard" {
			o.IgnoredRejections = o.IgnoredRejections[:max(len(o.IgnoredRejections)-1, 0)]
		}
	}
	o.Findings, err = diag.ReadFindings(text)
	return err
}

func (p Program) execute(ctx context.Context, limit time.Duration, args []string, setUp func(*exec.Cmd)) Outcome {
	line, err := p.Machine.CommandLine(p.Path, args...)
	if err != nil {
		return Outcome{Err: err}
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	output := &tail{}
	cmd := exec.CommandContext(limited, line[0], line[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	setUp(cmd)
	outcome := Outcome{Err: cmd.Run()}
	switch {
	case outcome.Err == nil:
	case ctx.Err() != nil:
		outcome.Err = ctx.Err()
	case limited.Err() != nil:
		outcome.Err = fmt.Errorf("it did not finish in %v", limit)
	case cmd.ProcessState != nil:
		outcome.judge(cmd.ProcessState)
	}
	outcome.Output = strings.TrimSpace(string(output.text))
	return outcome
}

func (o *Outcome) judge(state *os.ProcessState) {
	const cannotLoad = 127 // the dynamic linker's
	status, _ := state.Sys().(syscall.WaitStatus)
	o.Verdict = status.ExitStatus() > 0 && status.ExitStatus() != cannotLoad || status.Signal() == syscall.SIGABRT
	if status.Signal() == syscall.SIGKILL {
		o.Err = fmt.Errorf("%w, as when memory runs out", o.Err)
	}
	o.Err = fmt.Errorf("the process failed (%w)", o.Err)
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(more []byte) (int, error) {
	const kept = 4096
	t.text = append(t.text, more...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(more), nil
}

// encode lays the job out as harness.c reads it.
func (j *Job) encode(m *Memory, boundsOnly bool) []byte {
	var data []byte
	words := func(values ...int) {
		for _, v := range values {
			data = binary.LittleEndian.AppendUint64(data, uint64(v))
		}
	}
	words(j.Grid[:]...)
	words(j.Block[:]...)
	if boundsOnly {
		words(1)
	} else {
		words(0)
	}
	words(j.SharedBytes, len(m.whole), len(j.Buffers))
	for i, b := range j.Buffers {
		words(m.offsets[i], b.Size, len(b.Name)+1)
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
