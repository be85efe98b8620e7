package driver

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"gpu2cpu/emit"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/shell"
	"gpu2cpu/parallel"
)

// Guard runs a step of our own and turns a panic in it into a *diag.Internal. subject names what the step works on.
// For any internal fault it saves a file, and adds to the error how to repeat the fault.
func (o *Options) Guard(stage, subject string, step func() error) error {
	return o.guard(stage, subject, nil, step)
}

// guard is Guard for a step whose input is a module that it does not change.
func (o *Options) guard(stage, subject string, input *parallel.Module, step func() error) (err error) {
	defer func() {
		var stack []byte
		if value := recover(); value != nil {
			err = &diag.Internal{Stage: stage, Kernel: subject, Cause: fmt.Sprint(value)}
			stack = debug.Stack()
		}
		if fault, ok := err.(*diag.Internal); ok { //nolint:errorlint // A wrapped fault has been saved already.
			if fault.Input == "" && input != nil {
				fault.Input = input.String()
			}
			err = o.saveFault(fault, stack)
		}
	}()
	return step()
}

const (
	emitStage     = "emit"
	assembleStage = "LLVM"
)

func (o *Options) saveFault(fault *diag.Internal, stack []byte) error {
	const ours = "This is a fault in gpu2cpu, not in your code."
	if fault.Input == "" && stack == nil {
		return fmt.Errorf("%w\n%s", fault, ours)
	}
	extension, content := ".pir", fault.Input
	command, flags := "gpu2cpu opt", append([]string{"--passes=" + fault.Stage}, o.passFlags()...)
	switch {
	case fault.Input == "":
		extension, content = ".txt", string(stack)
	case fault.Stage == emitStage:
		flags[0] = "--emit-llvm"
	case fault.Stage == assembleStage:
		extension, command, flags = ".ll", "clang -c", emit.CompileArgs(o.Machine)
	}
	file, err := os.CreateTemp("", "gpu2cpu-fault-*"+extension)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("%w\n%s Its input could not be saved: %s", fault, ours, err.Error())
	}
	if fault.Input == "" {
		return fmt.Errorf("%w\n%s The same command repeats it, and the stack is in %s", fault, ours, file.Name())
	}
	return fmt.Errorf("%w\n%s To repeat it: %s %s %s", fault, ours, command, shell.Join(file.Name()), shell.Join(flags...))
}

// passFlags returns the flags with which `gpu2cpu opt` gives a pass, or emit, the options that it had.
func (o *Options) passFlags() []string {
	flags := []string{"--target=" + o.Machine.Triple(), "--cpu=" + o.Machine.CPU()}
	add := func(wanted bool, flag string) {
		if wanted {
			flags = append(flags, flag)
		}
	}
	k := &o.Kernels
	add(!o.Machine.SLEEF, "--no-sleef")
	add(k.Method != "", "--method="+string(k.Method))
	add(k.Lanes != 0, fmt.Sprint("--lanes=", k.Lanes))
	add(k.Block != [3]int{}, fmt.Sprintf("--block=%d,%d,%d", k.Block[0], k.Block[1], k.Block[2]))
	add(k.StrictSpaces, "--strict-spaces")
	add(len(k.Disabled) > 0, "--disable="+strings.Join(k.Disabled, ","))
	add(o.FastMath, "--use_fast_math")
	add(k.LineInfo, "-g")
	add(k.Debug, "-G")
	return flags
}
