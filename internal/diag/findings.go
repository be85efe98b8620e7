package diag

import (
	"bytes"
	"strconv"
	"strings"

	"gpu2cpu/internal/lazy"
)

// Finding is one report of a sanitized program.
type Finding struct {
	Severity string `json:"severity"` // error or warning
	Kind     string `json:"kind"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	// Text is the whole report, with its source lines and notes.
	Text string `json:"text"`
}

var (
	headline = lazy.Regexp(`^(?:gpu2cpu|(.+?):(\d+):(\d+)): (error|warning): (out of bounds|use after free|invalid free|` +
		`misaligned access|host pointer|wild pointer|uninitialised read|data race|divergent barrier|bad mask|inactive source|` +
		`same-value race|lockstep|volatile race|missing fence): `)
	continuation = lazy.Regexp(`^ *\d* \| |^(gpu2cpu|.+:\d+:\d+): note: `)
)

// Collector picks the findings out of a program's output as that is written to it.
type Collector struct {
	Findings []Finding
	pending  []byte
	inReport bool
}

func (c *Collector) Write(output []byte) (int, error) {
	const longestLine = 1 << 14
	for part := range bytes.Lines(output) {
		c.pending = append(c.pending, part[:min(len(part), longestLine-len(c.pending))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			c.readLine(strings.TrimSuffix(string(c.pending), "\n"))
			c.pending = c.pending[:0]
		}
	}
	return len(output), nil
}

func (c *Collector) readLine(line string) {
	if match := headline().FindStringSubmatch(line); match != nil {
		f := Finding{Severity: match[4], Kind: match[5], File: match[1], Text: line}
		f.Line, _ = strconv.Atoi(match[2])
		f.Column, _ = strconv.Atoi(match[3])
		c.Findings, c.inReport = append(c.Findings, f), true
		return
	}
	if c.inReport = c.inReport && continuation().MatchString(line) && !strings.HasSuffix(line, " times in all"); c.inReport {
		c.Findings[len(c.Findings)-1].Text += "\n" + line
	}
}
