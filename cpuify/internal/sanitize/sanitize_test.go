package sanitize_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
)

func build(t *testing.T, source, optimise string) string {
	t.Helper()
	t.Setenv("GPU2CPU_VERIFY", "1")
	tools, err := driver.Open(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tools.Close() })
	b := &driver.Build{Toolchain: tools, Options: driver.Options{
		Machine: target.Host(), Kernels: driver.KernelOptions{Sanitize: true}, Host: driver.HostOptions{Optimise: optimise},
	}}
	program := t.TempDir() + "/program"
	if err := b.Link(t.Context(), driver.Link{Output: program, Inputs: []string{source}}); err != nil {
		t.Fatal(err)
	}
	return program
}

func run(t *testing.T, program string, args ...string) (output string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	text, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(text), exit.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	return string(text), 0
}

// planted is a case of testdata/planted.h.
type planted struct {
	name      string
	findings  []string // each as "LINE: SEVERITY: KIND"
	otherEnds []int
}

var (
	caseLine = regexp.MustCompile(`^CASE\((\w+)\)`)
	mark     = regexp.MustCompile(`  // ((?:error|warning): [a-z -]+|race)$`)
)

// readCases gives each case the marks between it and the case before.
func readCases(t *testing.T, source string) []planted {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	var cases []planted
	var next planted
	for i, line := range strings.Split(string(text), "\n") {
		if match := mark.FindStringSubmatch(line); match != nil && match[1] == "race" {
			next.otherEnds = append(next.otherEnds, i+1)
		} else if match != nil {
			next.findings = append(next.findings, fmt.Sprintf("%d: %s", i+1, match[1]))
		} else if match := caseLine.FindStringSubmatch(line); match != nil {
			next.name = match[1]
			cases, next = append(cases, next), planted{}
		}
	}
	return cases
}

func (c planted) check(t *testing.T, source, program string) {
	if output, status := run(t, program, c.name, "fixed"); output != "" || status != 0 {
		t.Errorf("the fixed twin exits with %d:\n%s", status, output)
	}
	log := t.TempDir() + "/log"
	t.Setenv("GPU2CPU_FAILURE_LOG", log)
	if err := os.WriteFile(log, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	output, status := run(t, program, c.name, "bug")
	logged, _ := os.ReadFile(log) // with no findings, the test fails below
	findings, err := diag.ReadFindings(string(logged))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	var texts string
	for _, f := range findings {
		got, texts = append(got, fmt.Sprintf("%d: %s: %s", f.Pos.Line, f.Severity, f.Topic)), texts+f.String()
		if !strings.Contains(output, f.String()+"\n") {
			t.Errorf("the log has\n%s\nand the program printed\n%s", f, output)
		}
	}
	if got = slices.Compact(got); len(got) == 0 || !slices.Equal(got, c.findings) {
		t.Fatalf("got %q, want %q:\n%s", got, c.findings, output)
	}
	if fails := strings.Contains(got[0], "error"); fails != (status == 1) || status > 1 {
		t.Errorf("the exit status is %d:\n%s", status, output)
	}
	for _, line := range c.otherEnds {
		if !regexp.MustCompile(fmt.Sprintf(`%s:%d:\d+: note: it races with`, source, line)).MatchString(texts) {
			t.Errorf("no note names line %d:\n%s", line, output)
		}
	}
}

func TestPlantedBugs(t *testing.T) {
	for _, source := range []string{"testdata/memory.cu", "testdata/sync.cu"} {
		program := build(t, source, "0")
		cases := readCases(t, source)
		if len(cases) < 20 {
			t.Errorf("%s has only %d cases", source, len(cases))
		}
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) { c.check(t, source, program) })
		}
	}
}

func TestReportsInFull(t *testing.T) {
	want, err := os.ReadFile("testdata/report.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got, status := run(t, build(t, "testdata/report.cu", "2")); got != string(want) || status != 1 {
		t.Errorf("exit status %d, and:\n%s", status, got)
	}
}
