package validate

import (
	"encoding/json"
	"fmt"
	"slices"

	"gpu2cpu/internal/files/outfile"
)

// NotRun is a .cu or .toml file that a run has left out.
type NotRun struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func (n NotRun) String() string { return "skip  " + n.File + ": " + n.Reason }

// Report holds the results of a run, in the order of the files.
type Report struct {
	Results  []Result
	NotRun   []NotRun
	Updates  []Update
	Coverage *Coverage // nil unless it was asked for
}

func (r *Report) count(statuses ...Status) int {
	n := 0
	for _, result := range r.Results {
		if slices.Contains(statuses, result.Status) {
			n++
		}
	}
	return n
}

// OK reports whether every outcome is good, and coverage is enough.
func (r *Report) OK() bool {
	return r.count(Passed, Unchanged, ExpectedFailure) == len(r.Results) && (r.Coverage == nil || r.Coverage.Shortfall == "")
}

// Unreferenced counts the passes in which an output has met no stored reference.
func (r *Report) Unreferenced() int {
	n := 0
	for _, result := range r.Results {
		if result.caveat() != "" {
			n++
		}
	}
	return n
}

// Summary counts the outcomes in one line.
func (r *Report) Summary() string {
	line := fmt.Sprintf("%d passed, %d failed", r.count(Passed), r.count(Failed, UnexpectedPass, Invalid))
	if expected := r.count(ExpectedFailure); expected > 0 {
		line += fmt.Sprintf(", %d failed as expected", expected)
	}
	if unchanged := r.count(Unchanged); unchanged > 0 {
		line += fmt.Sprintf(", %d skipped as unchanged", unchanged)
	}
	return line
}

// JSONReport is the kind of file that Report.JSON may replace.
var JSONReport = outfile.Matching("a JSON report of gpu2cpu validate", `^\s*\{\s*"version":\s*\d+,\s*"ok":`)

// JSON returns the report as one JSON object.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		Version  int       `json:"version"`
		OK       bool      `json:"ok"`
		Results  []Result  `json:"results"`
		NotRun   []NotRun  `json:"not_run"`
		Updates  []Update  `json:"updates,omitempty"`
		Coverage *Coverage `json:"coverage,omitempty"`
	}{1, r.OK(), append([]Result{}, r.Results...), append([]NotRun{}, r.NotRun...), r.Updates, r.Coverage}, "", "  ")
	return append(text, '\n'), err
}
