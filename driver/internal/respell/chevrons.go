package respell

import (
	"bytes"

	"gpu2cpu/internal/lazy"
)

// launchOrOther matches a launch's configuration, and also the comments, literals and operators that may look like one.
var launchOrOther = lazy.Regexp(`//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|operator\s*<<|` +
	`(<\s*<\s*<)[^;]*?(>\s*>\s*>)[\s\\]*\(`)

// joinChevrons moves the spaces out of `k << <grid, block >> > (...)`, as editors that do not know CUDA format a launch.
// nvcc accepts that and clang does not. Lines and columns stay the same.
func joinChevrons(text []byte) []byte {
	joined := bytes.Clone(text)
	for _, match := range launchOrOther().FindAllSubmatchIndex(text, -1) {
		for group := 2; group < len(match) && match[group] >= 0; group += 2 {
			span := joined[match[group]:match[group+1]]
			mark := []byte{span[0]}
			copy(span, append(bytes.Repeat(mark, 3), bytes.ReplaceAll(span, mark, nil)...))
		}
	}
	return joined
}
