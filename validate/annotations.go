package validate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// Annotations returns GitHub's workflow commands for the failures and findings, each at the line that it is about.
// Paths are made relative to the root of the repository.
func (r *Report) Annotations(root string) string {
	var lines strings.Builder
	said := map[string]bool{} // methods and sweeps repeat a finding
	annotate := func(severity diag.Severity, pos parallel.Pos, title, text string) {
		properties := []string{"title=" + escapeProperty.Replace(title)}
		if path, err := filepath.Rel(outfile.Resolve(root), outfile.Resolve(pos.File)); err == nil && pos.File != "" {
			properties = append(properties, "file="+escapeProperty.Replace(path), fmt.Sprint("line=", max(pos.Line, 1)))
		}
		if line := fmt.Sprintf("::%s %s::%s\n", severity, strings.Join(properties, ","), escapeMessage.Replace(text)); !said[line] {
			said[line] = true
			lines.WriteString(line)
		}
	}
	for _, result := range r.Results {
		if !result.OK() {
			annotate(diag.SeverityError, result.place(), result.name(), result.details())
		}
		for _, f := range result.Findings {
			annotate(max(f.Severity, diag.SeverityWarning), cmp.Or(f.Pos, result.place()), "gpu2cpu's sanitizer", f.String())
		}
	}
	return lines.String()
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	// Clang's errors reach a result only as text.
	errorLine = lazy.Regexp(`(?m)^(.+?):(\d+):\d+: (fatal )?error: `)
)

// place returns the line that a failure is about.
func (r *Result) place() parallel.Pos {
	if w := r.firstWriter(); w != nil {
		return w.pos()
	}
	if match := errorLine().FindStringSubmatch(r.Message); match != nil && r.Findings == nil {
		line, _ := strconv.Atoi(match[2])
		return parallel.Pos{File: match[1], Line: line}
	}
	return parallel.Pos{File: r.File, Line: r.Line}
}
