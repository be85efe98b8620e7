package diag

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/parallel"
)

// findingJSON holds what the runtime's log and our reports both say of a finding.
type findingJSON struct {
	Severity string `json:"severity"`
	Kind     Topic  `json:"kind"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
}

// ReadFindings returns the sanitizer's findings in the text of a program's GPU2CPU_FAILURE_LOG. Each is a line of JSON,
// and so is each of the notes after it. The log's other lines are not about the sanitizer.
func ReadFindings(log string) ([]Diagnostic, error) {
	var findings []Diagnostic
	for line := range strings.Lines(log) {
		if !strings.HasPrefix(line, "{") {
			continue
		}
		var record struct {
			findingJSON
			Message, Excerpt string
		}
		err := json.Unmarshal([]byte(line), &record)
		d := Diagnostic{
			Severity: Severity(slices.Index(severityNames, record.Severity)), Topic: record.Kind,
			Pos:     parallel.Pos{File: record.File, Line: record.Line, Col: record.Column},
			Message: record.Message, Excerpt: record.Excerpt,
		}
		switch last := len(findings) - 1; {
		case err == nil && d.Severity >= SeverityWarning:
			findings = append(findings, d)
		case err == nil && d.Severity == SeverityNote && last >= 0:
			findings[last].Notes = append(findings[last].Notes, d)
		default:
			return findings, fmt.Errorf("the sanitizer's log is damaged at %q", line)
		}
	}
	return findings, nil
}

// MarshalJSON gives d the form that reports have.
func (d Diagnostic) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		findingJSON
		Text string `json:"text"`
	}{findingJSON{d.Severity.String(), d.Topic, d.Pos.File, d.Pos.Line, d.Pos.Col}, d.String()})
}
