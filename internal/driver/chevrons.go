package driver

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"gpu2cpu/internal/clang"
)

// Editors that do not know CUDA format a launch as `k << <grid, block >> > (...)`, which nvcc accepts and clang does
// not. Such a file is replaced, for clang alone, by a copy with the spaces moved. Lines and columns stay the same.

var fileWithError = regexp.MustCompile(`(?m)^(.+):\d+:\d+: error: `)

// withJoinedChevrons calls run, which passes the given flags to clang. If clang refuses files that hold such launches,
// it tries again with those repaired.
func withJoinedChevrons(run func(flags []string) error) error {
	err := run(nil)
	if _, refused := errors.AsType[*clang.Error](err); !refused {
		return err
	}
	return withScratch(func(dir string) error {
		var flags []string
		seen := map[string]bool{}
		for {
			failure, refused := errors.AsType[*clang.Error](err)
			if !refused {
				return err
			}
			known := len(flags)
			for _, match := range fileWithError.FindAllStringSubmatch(failure.Output, -1) {
				path := match[1]
				if seen[path] || CheckSource(path) != nil {
					continue
				}
				seen[path] = true
				text, _ := os.ReadFile(path)
				if joined := joinChevrons(text); !bytes.Equal(joined, text) {
					repaired := filepath.Join(dir, fmt.Sprint(len(seen)))
					if err := os.WriteFile(repaired, joined, 0o666); err != nil {
						return err
					}
					flags = append(flags, "-Xclang", "-remap-file", "-Xclang", path+";"+repaired)
				}
			}
			if len(flags) == known {
				return err
			}
			err = run(flags)
		}
	})
}

// launchOrOther matches a launch's configuration, and also the comments, literals and operators that may look like one.
var launchOrOther = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|operator\s*<<|` +
	`(<\s*<\s*<)[^;]*?(>\s*>\s*>)[\s\\]*\(`)

func joinChevrons(text []byte) []byte {
	joined := bytes.Clone(text)
	for _, match := range launchOrOther.FindAllSubmatchIndex(text, -1) {
		for group := 2; group < len(match) && match[group] >= 0; group += 2 {
			span := joined[match[group]:match[group+1]]
			mark := []byte{span[0]}
			copy(span, append(bytes.Repeat(mark, 3), bytes.ReplaceAll(span, mark, nil)...))
		}
	}
	return joined
}
