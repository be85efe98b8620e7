package driver

import (
	"errors"
	"strings"

	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
)

// missingMain matches the words of GNU's linkers and of LLVM's.
var missingMain = lazy.Regexp("(?m)undefined (reference to [`']main'|symbol: main$)")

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
		if missingMain().MatchString(failure.Output) {
			return "gpu2cpu: error: no input defines main; for bare kernels, use `gpu2cpu translate` or `gpu2cpu cc -c`"
		}
		return failure.Error()
	}
	return "gpu2cpu: error: " + err.Error()
}
