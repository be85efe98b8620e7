package validate

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/sanitize"
	"gpu2cpu/internal/shell"
	"gpu2cpu/validate/internal/array"
)

// Status is the outcome of a case.
type Status string

// The outcomes. Only Passed and ExpectedFailure are good.
const (
	Passed          Status = "pass"
	Failed          Status = "fail"
	ExpectedFailure Status = "xfail"
	UnexpectedPass  Status = "xpass"
	// Invalid is a mistake in the case file or its data.
	Invalid Status = "error"
)

// Result is one case run with one method on one target. An invalid case has just one, with neither.
type Result struct {
	File       string     `json:"file"`
	Case       string     `json:"case,omitempty"`
	Kernel     string     `json:"kernel,omitempty"`
	Target     string     `json:"target,omitempty"`
	CPU        string     `json:"cpu,omitempty"`
	Method     string     `json:"method,omitempty"`
	Status     Status     `json:"status"`
	Seconds    float64    `json:"seconds"`
	Message    string     `json:"message,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Findings holds the errors and warnings of the sanitizer.
	Findings []sanitize.Finding `json:"findings,omitempty"`
	Repeat   string             `json:"repeat,omitempty"` // a shell command
}

// Mismatch describes a buffer that differs from its reference.
type Mismatch struct {
	Buffer    string `json:"buffer"`
	Reference string `json:"reference"`
	array.Mismatch
}

// OK reports whether the outcome is good.
func (r *Result) OK() bool { return r.Status == Passed || r.Status == ExpectedFailure }

func (r *Result) judge(failure error, xfail string, flags []string) {
	var lines []string
	if slices.ContainsFunc(r.Findings, func(f sanitize.Finding) bool { return f.Severity == "error" }) {
		lines = append(lines, r.findingsText())
	} else if ran, ok := errors.AsType[runFailure](failure); ok {
		lines = append(lines, strings.TrimSpace(ran.Error()))
	} else if failure != nil {
		lines = append(lines, driver.Describe(failure))
	}
	for _, m := range r.Mismatches {
		lines = append(lines,
			fmt.Sprintf("kernel %s, buffer %s: %d of %d values differ from %s", r.Kernel, m.Buffer, m.Count, m.Of, m.Reference),
			fmt.Sprint("  first at ", m.First), fmt.Sprint("  worst at ", m.Worst))
	}
	switch {
	case xfail == "" && lines == nil:
		r.Status = Passed
		return
	case xfail == "":
		r.Status = Failed
	case lines == nil:
		r.Status, lines = UnexpectedPass, []string{"it passes, but is expected to fail: " + xfail}
	default:
		r.Status, lines = ExpectedFailure, append([]string{"expected to fail: " + xfail}, lines...)
	}
	r.Message = strings.Join(lines, "\n")
	r.Repeat = shell.Join(slices.Concat([]string{
		"gpu2cpu", "validate", shell.Operand(r.File), "--filter=:" + regexp.QuoteMeta(r.Case) + "$",
		"--target=" + r.Target, "--cpu=" + r.CPU, "--method=" + r.Method,
	}, flags)...)
}

func (r *Result) findingsText() string {
	var texts []string
	for _, f := range r.Findings {
		texts = append(texts, f.Text)
	}
	return strings.Join(texts, "\n")
}

// title names the result within its file.
func (r *Result) title() string {
	if r.Target == "" {
		return r.Case
	}
	return fmt.Sprintf("%s (%s, %s)", r.Case, r.CPU, r.Method)
}

// details explains an outcome other than a pass.
func (r *Result) details() string {
	if r.Repeat == "" {
		return r.Message
	}
	return r.Message + "\nto repeat it: " + r.Repeat
}

// String returns a line for the result and, if it is bad, indented lines that say why.
func (r *Result) String() string {
	line := strings.TrimSuffix(r.File+":"+r.title(), ":")
	if r.OK() {
		return fmt.Sprintf("%-5s %s", r.Status, line)
	}
	return fmt.Sprintf("%-5s %s", strings.ToUpper(string(r.Status)), strings.ReplaceAll(line+"\n"+r.details(), "\n", "\n      "))
}

// Report holds the results of a run, in the order of the files.
type Report struct{ Results []Result }

func (r *Report) count(statuses ...Status) int {
	n := 0
	for _, result := range r.Results {
		if slices.Contains(statuses, result.Status) {
			n++
		}
	}
	return n
}

// OK reports whether every outcome is good.
func (r *Report) OK() bool { return r.count(Passed, ExpectedFailure) == len(r.Results) }

// Summary counts the outcomes in one line.
func (r *Report) Summary() string {
	line := fmt.Sprintf("%d passed, %d failed", r.count(Passed), r.count(Failed, UnexpectedPass, Invalid))
	if expected := r.count(ExpectedFailure); expected > 0 {
		line += fmt.Sprintf(", %d failed as expected", expected)
	}
	return line
}

// JSON returns the report as one JSON object.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		Version int      `json:"version"`
		OK      bool     `json:"ok"`
		Results []Result `json:"results"`
	}{1, r.OK(), append([]Result{}, r.Results...)}, "", "  ")
	return append(text, '\n'), err
}
