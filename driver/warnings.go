package driver

import (
	"strings"

	"gpu2cpu/internal/lazy"
)

var (
	warningLine = lazy.Regexp(`^(\S.*: )?warning: `)
	warningSum  = lazy.Regexp(`^\d+ warnings? generated`)
)

// mergeWarnings joins the output of clang's passes, which both see most of a file, with each warning once.
func mergeWarnings(outputs ...string) string {
	var merged strings.Builder
	seen := map[string]bool{}
	for _, output := range outputs {
		includes, repeated := "", false
		for line := range strings.Lines(output) {
			switch {
			case warningSum().MatchString(line):
				continue
			case strings.HasPrefix(line, "In file included from "):
				includes += line
				continue
			case warningLine().MatchString(line):
				repeated, seen[line] = seen[line], true
			}
			if !repeated {
				merged.WriteString(includes + line)
			}
			includes = ""
		}
	}
	return merged.String()
}
