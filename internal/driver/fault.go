package driver

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Describe returns the text that tells a user about err, with no final newline.
func Describe(err error) string {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var lines []string
		for _, each := range joined.Unwrap() {
			lines = append(lines, Describe(each))
		}
		return strings.Join(lines, "\n")
	}
	if located, ok := errors.AsType[*diag.Error](err); ok {
		if located.Pos.File == "" {
			return "gpu2cpu: " + located.Error()
		}
		return located.Error()
	}
	if _, ok := errors.AsType[*diag.Internal](err); ok {
		return "gpu2cpu: " + err.Error()
	}
	if failure, ok := errors.AsType[*clang.Error](err); ok {
		if explanation, known := explainUnsupported(failure.Output); known {
			return explanation
		}
		return failure.Error()
	}
	return "gpu2cpu: error: " + err.Error()
}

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
	machine := fmt.Sprintf("--target=%s --cpu=%s", o.Machine.Triple(), o.Machine.CPU())
	extension, content, advice := ".pir", fault.Input, "To repeat it: gpu2cpu opt %s --passes="+fault.Stage+" "+machine
	switch {
	case fault.Input == "":
		extension, content, advice = ".txt", string(stack), "The same command repeats it, and %s says where it happened."
	case fault.Stage == emitStage:
		advice = "To repeat it: gpu2cpu opt %s --emit-llvm " + machine
	case fault.Stage == assembleStage:
		extension, advice = ".ll", "To repeat it: clang -O2 -c %s --target="+o.Machine.Triple()
	}
	file, err := os.CreateTemp("", "gpu2cpu-fault-*"+extension)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("%w\n%s Its input could not be saved: %s", fault, ours, err.Error())
	}
	return fmt.Errorf("%w\n%s %s", fault, ours, fmt.Sprintf(advice, file.Name()))
}
