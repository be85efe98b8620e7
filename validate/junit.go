package validate

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/internal/files/outfile"
)

// JUnitReport is the kind of file that Report.JUnit may replace.
var JUnitReport = outfile.Matching("a JUnit report", `^\s*(<\?xml[^>]*>\s*)?<testsuites?\b`)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"` // the usual schema has none on the root
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name     string        `xml:"name,attr"`
	Class    string        `xml:"classname,attr"`
	Time     string        `xml:"time,attr"`
	Failure  *junitDetails `xml:"failure"`
	Error    *junitDetails `xml:"error"`
	Skipped  *junitDetails `xml:"skipped"`
	Output   string        `xml:"system-out,omitempty"`
	Findings string        `xml:"system-err,omitempty"`
}

type junitDetails struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with a suite for each file. Expected failures and unchanged cases count as skipped.
func (r *Report) JUnit() ([]byte, error) {
	all := junitSuites{junitCounts: r.junitCounts()}
	for rest := r.Results; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].File == rest[0].File {
			size++
		}
		file := &Report{Results: rest[:size]}
		s := junitSuite{Name: rest[0].File, junitCounts: file.junitCounts(), Skipped: file.count(ExpectedFailure, Unchanged)}
		for _, result := range rest[:size] {
			s.Cases = append(s.Cases, result.junit())
		}
		all.Suites, rest = append(all.Suites, s), rest[size:]
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}

func (r *Report) junitCounts() junitCounts {
	return junitCounts{len(r.Results), r.count(Failed, UnexpectedPass), r.count(Invalid)}
}

func (r *Result) junit() junitCase {
	c := junitCase{Name: cmp.Or(r.title(), r.File), Class: r.File, Time: fmt.Sprintf("%.3f", r.Seconds)}
	c.Output, c.Findings = strings.TrimSpace(r.caveat()+"\n"+r.Output), r.findingsText()
	firstLine, _, _ := strings.Cut(r.Message, "\n")
	switch details := (&junitDetails{firstLine, r.details()}); r.Status {
	case Failed, UnexpectedPass:
		c.Failure = details
	case Invalid:
		c.Error = details
	case ExpectedFailure:
		c.Skipped = details
	case Unchanged:
		c.Skipped = &junitDetails{Message: "it has passed with the same inputs"}
	}
	return c
}
