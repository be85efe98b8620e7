package validate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/shell"
	"gpu2cpu/internal/signature"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
)

// Status is the outcome of a case.
type Status string

// The outcomes. Only Passed, Unchanged and ExpectedFailure are good.
const (
	Passed          Status = "pass"
	Failed          Status = "fail"
	ExpectedFailure Status = "xfail"
	UnexpectedPass  Status = "xpass"
	// Unchanged is a case that was not run, since it has passed with the same inputs.
	Unchanged Status = "unchanged"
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

// Result is one case run with one method on one target. An invalid case has just one, with neither.
type Result struct {
	File       string     `json:"file"`
	Line       int        `json:"line,omitempty"`
	Case       string     `json:"case,omitempty"`
	Kernel     string     `json:"kernel,omitempty"`
	Target     string     `json:"target,omitempty"`
	CPU        string     `json:"cpu,omitempty"`
	Method     string     `json:"method,omitempty"`
	Status     Status     `json:"status"`
	Basis      Basis      `json:"basis,omitempty"`
	Seconds    float64    `json:"seconds"` // that its process ran
	Message    string     `json:"message,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	Output     string     `json:"output,omitempty"` // what it printed
	Kept       string     `json:"kept,omitempty"`   // the archive of its buffers
	// Findings holds the errors and warnings of the sanitizer.
	Findings []diag.Diagnostic `json:"findings,omitempty"`
	Repeat   string            `json:"repeat,omitempty"` // a shell command

	Parameters []signature.Parameter `json:"parameters,omitempty"`

	of           *casefile.Case
	variant      string
	unreferenced []string
}

// Mismatch describes a buffer that differs from its reference.
type Mismatch struct {
	Buffer    string `json:"buffer"`
	Reference string `json:"reference"`
	array.Mismatch
	array.Survey
	// Who writes the first wrong value. Both are unset if that was not found in time.
	Writer    *Writer `json:"writer,omitempty"`
	Unwritten bool    `json:"unwritten,omitempty"`

	index int // of the buffer in its job
}

func (m *Mismatch) lines(kernel string) []string {
	if kernel != "" {
		kernel = "kernel " + kernel + ", "
	}
	lines := []string{
		fmt.Sprintf("%sbuffer %s: %d of %d values differ from %s", kernel, m.Buffer, m.Count, m.Of, m.Reference),
		fmt.Sprint("  first at ", m.First),
	}
	if m.Worst != m.First {
		lines = append(lines, fmt.Sprint("  worst at ", m.Worst))
	}
	if m.Count > 1 {
		lines = append(lines, "  all lie within "+m.Within)
		if m.Unchanged > 0 {
			lines[len(lines)-1] += fmt.Sprintf(", and %d still hold their initial values", m.Unchanged)
		}
	}
	switch first := "  " + m.Buffer + m.First.At; {
	case m.Unwritten:
		lines = append(lines, first+" is never written")
	case m.Writer != nil && kernel == "":
		lines = append(lines, fmt.Sprintf("%s is last written in launch %d, of %s, %s", first, m.Writer.Launch, m.Writer.Kernel, m.Writer))
	case m.Writer != nil:
		lines = append(lines, fmt.Sprintf("%s is last written %s", first, m.Writer))
	}
	return lines
}

func (r *Result) firstWriter() *Writer {
	for _, m := range r.Mismatches {
		if m.Writer != nil {
			return m.Writer
		}
	}
	return nil
}

// describe returns an error without the program's name.
func describe(err error) string { return strings.TrimPrefix(driver.Describe(err), "gpu2cpu: error: ") }

// OK reports whether the outcome is good.
func (r *Result) OK() bool {
	return r.Status == Passed || r.Status == Unchanged || r.Status == ExpectedFailure
}

func (r *Result) judge(seen observation, xfail string, flags []string) {
	r.Mismatches, r.Findings, r.Output, r.Kept, r.Seconds = seen.mismatches, seen.findings, seen.output, seen.kept, seen.time.Seconds()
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
		lines = append(lines, m.lines(r.Kernel)...)
	}
	if lines != nil && r.Findings != nil && !slices.ContainsFunc(r.Findings, diag.Diagnostic.IsError) {
		lines = append(lines, r.findingsText())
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
	name := strings.NewReplacer(`\[`, ".", `\]`, ".").Replace(regexp.QuoteMeta(r.Case)) // backslashes are hard to read once quoted
	r.Repeat = shell.Join(slices.Concat([]string{
		"gpu2cpu", "validate", shell.Operand(r.File), "--filter=:" + name + "$",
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
func (r *Result) title() string { return strings.TrimSpace(r.Case + " " + r.variant) }

func (r *Result) name() string { return strings.TrimSuffix(r.File+":"+r.title(), ":") }

// caveat qualifies a pass that says less than one against a stored reference.
func (r *Result) caveat() string {
	switch {
	case r.Status != Passed:
	case r.Basis == partlyStored:
		return "compared in part only with its own source: " + strings.Join(r.unreferenced, ", ")
	case r.Basis == ownSource:
		return "compared only with its own source"
	case r.Basis == noOutput:
		return "no output compared"
	}
	return ""
}

// details explains an outcome other than a pass.
func (r *Result) details() string {
	lines := []string{r.Message}
	if r.Output != "" {
		lines = append(lines, r.Printed())
	}
	if r.Kept != "" {
		lines = append(lines, "its buffers are in "+r.Kept)
	}
	if r.Repeat != "" {
		lines = append(lines, "to repeat it: "+r.Repeat)
	}
	return strings.Join(lines, "\n")
}

// Printed quotes the case's output.
func (r *Result) Printed() string { return "| " + strings.ReplaceAll(r.Output, "\n", "\n| ") }

// String returns a line for the result and, if it is bad, indented lines that say why.
func (r *Result) String() string {
	line := r.name()
	if r.caveat() != "" {
		line += " (" + r.caveat() + ")"
	}
	if r.OK() {
		return fmt.Sprintf("%-5s %s", r.Status, line)
	}
	return fmt.Sprintf("%-5s %s", strings.ToUpper(string(r.Status)), strings.ReplaceAll(line+"\n"+r.details(), "\n", "\n      "))
}
