package launch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
)

// Program is an executable and the machine that it is for.
type Program struct {
	Path    string
	Machine target.Machine
	// Tracefile is where it puts its counts, if it was built for coverage.
	Tracefile string
}

// Outcome is how a process went.
type Outcome struct {
	Output string        // what it printed, without the middle if that is long
	Time   time.Duration // how long it ran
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

// Explain returns the error, if there is one, with the output.
func (o Outcome) Explain() error {
	if o.Err == nil || o.Output == "" {
		return o.Err
	}
	return fmt.Errorf("%w\n%s", o.Err, o.Output)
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
		if p.Tracefile != "" {
			cmd.Env = append(cmd.Env, coverage.Variable+"="+p.Tracefile)
		}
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
	output := &excerpt{}
	cmd := exec.CommandContext(limited, line[0], line[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	setUp(cmd)
	start := time.Now()
	outcome := Outcome{Err: cmd.Run(), Time: time.Since(start)}
	switch {
	case outcome.Err == nil:
	case ctx.Err() != nil:
		outcome.Err = ctx.Err()
	case limited.Err() != nil:
		outcome.Err = fmt.Errorf("it did not finish in %v", limit)
	case cmd.ProcessState != nil:
		outcome.judge(cmd.ProcessState)
	}
	outcome.Output = output.String()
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

// excerpt keeps the start and the end of what is written to it.
type excerpt struct {
	head, tail []byte
	total      int
}

func (e *excerpt) Write(more []byte) (int, error) {
	const kept = 4096 // at each end
	room := min(kept-len(e.head), len(more))
	e.head, e.tail, e.total = append(e.head, more[:room]...), append(e.tail, more[room:]...), e.total+len(more)
	e.tail = e.tail[max(len(e.tail)-kept, 0):]
	return len(more), nil
}

func (e *excerpt) String() string {
	gap := ""
	if left := e.total - len(e.head) - len(e.tail); left > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", left)
	}
	return strings.TrimRight(string(e.head)+gap+string(e.tail), " \r\n")
}
