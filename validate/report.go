package validate

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/shell"
	"gpu2cpu/internal/signature"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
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

// Basis says what a case is judged by.
type Basis string

// The bases. Buffers that are const, or ignored, do not count.
const (
	storedReference Basis = "stored"      // every output has an expect
	partlyStored    Basis = "partly"      // some have, and the rest are compared with the interpreter
	ownSource       Basis = "interpreter" // none has, so a wrong kernel passes
	noOutput        Basis = "nothing"     // it only has to run without a fault
	expectedFault   Basis = "fault"
	ownVerdict      Basis = "program"
)

func basisOf(stored, interpreted bool) Basis {
	switch {
	case stored && interpreted:
		return partlyStored
	case stored:
		return storedReference
	case interpreted:
		return ownSource
	}
	return noOutput
}

// caveats qualify a pass that says less than one against a stored reference.
var caveats = map[Basis]string{
	partlyStored: "compared in part only with its own source",
	ownSource:    "compared only with its own source",
	noOutput:     "no output compared",
}

// Result is one case run with one method on one target. An invalid case has just one, with neither.
type Result struct {
	File       string     `json:"file"`
	Case       string     `json:"case,omitempty"`
	Kernel     string     `json:"kernel,omitempty"`
	Target     string     `json:"target,omitempty"`
	CPU        string     `json:"cpu,omitempty"`
	Method     string     `json:"method,omitempty"`
	Status     Status     `json:"status"`
	Basis      Basis      `json:"basis,omitempty"`
	Seconds    float64    `json:"seconds"`
	Message    string     `json:"message,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Findings holds the errors and warnings of the sanitizer.
	Findings []diag.Diagnostic `json:"findings,omitempty"`
	Repeat   string            `json:"repeat,omitempty"` // a shell command

	Parameters []signature.Parameter `json:"parameters,omitempty"`

	of *casefile.Case
}

// Mismatch describes a buffer that differs from its reference.
type Mismatch struct {
	Buffer    string `json:"buffer"`
	Reference string `json:"reference"`
	array.Mismatch
}

// OK reports whether the outcome is good.
func (r *Result) OK() bool { return r.Status == Passed || r.Status == ExpectedFailure }

func (r *Result) judge(seen observation, xfail string, flags []string) {
	r.Mismatches, r.Findings = seen.mismatches, seen.findings
	var lines []string
	onlyWrong := false // nothing but the result is at fault
	if slices.ContainsFunc(r.Findings, diag.Diagnostic.IsError) {
		lines = append(lines, r.findingsText())
	} else if wrong, ok := errors.AsType[wrongResult](seen.err); ok {
		lines, onlyWrong = append(lines, strings.TrimSpace(wrong.Error())), true
	} else if ran, ok := errors.AsType[runFailure](seen.err); ok {
		lines = append(lines, strings.TrimSpace(ran.Error()))
	} else if onlyWrong = seen.err == nil; !onlyWrong {
		lines = append(lines, driver.Describe(seen.err))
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
	case isInvalid(seen.err):
		r.Status = Invalid
	case xfail == "":
		r.Status = Failed
	case !onlyWrong:
		r.Status, lines = Failed, append(lines, "xfail covers only a wrong result")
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
		texts = append(texts, f.String())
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

func (r *Result) caveat() string {
	if r.Status != Passed {
		return ""
	}
	return caveats[r.Basis]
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
	if r.caveat() != "" {
		line += " (" + r.caveat() + ")"
	}
	if r.OK() {
		return fmt.Sprintf("%-5s %s", r.Status, line)
	}
	return fmt.Sprintf("%-5s %s", strings.ToUpper(string(r.Status)), strings.ReplaceAll(line+"\n"+r.details(), "\n", "\n      "))
}

// NotRun is a .cu or .toml file that a run has left out.
type NotRun struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func (n NotRun) String() string { return "skip  " + n.File + ": " + n.Reason }

// Report holds the results of a run, in the order of the files.
type Report struct {
	Results []Result
	NotRun  []NotRun
	Updates []Update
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

// OK reports whether every outcome is good.
func (r *Report) OK() bool { return r.count(Passed, ExpectedFailure) == len(r.Results) }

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
	return line
}

// JSONReport is the kind of file that Report.JSON may replace.
var JSONReport = outfile.Matching("a JSON report of gpu2cpu validate", `^\s*\{\s*"version":\s*\d+,\s*"ok":`)

// JSON returns the report as one JSON object.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		Version int      `json:"version"`
		OK      bool     `json:"ok"`
		Results []Result `json:"results"`
		NotRun  []NotRun `json:"not_run"`
		Updates []Update `json:"updates,omitempty"`
	}{1, r.OK(), append([]Result{}, r.Results...), append([]NotRun{}, r.NotRun...), r.Updates}, "", "  ")
	return append(text, '\n'), err
}
