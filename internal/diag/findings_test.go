package diag

import (
	"encoding/json"
	"testing"
)

func TestFindingsGoFromTheLogToAReport(t *testing.T) {
	findings, err := ReadFindings(`710
{"severity":"error","kind":"data race","file":"a: \"b\".cu","line":6,"column":2,"message":"data race: read","excerpt":"6 | x\u000a  | ^"}
rejected cudaErrorInvalidValue
{"severity":"note","kind":"data race","file":"c.cu","line":5,"column":1,"message":"it races with this","excerpt":""}
{"severity":"warning","kind":"lockstep","file":"","line":0,"column":0,"message":"lockstep: somewhere","excerpt":""}
`)
	const want = `[{"severity":"error","kind":"data race","file":"a: \"b\".cu","line":6,"column":2,` +
		`"text":"a: \"b\".cu:6:2: error: data race: read\n6 | x\n  | ^\nc.cu:5:1: note: it races with this"},` +
		`{"severity":"warning","kind":"lockstep","text":"gpu2cpu: warning: lockstep: somewhere"}]`
	if got, _ := json.Marshal(findings); err != nil || string(got) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

// A finding that was dropped in silence could let a faulty kernel pass.
func TestDamagedLogIsAnError(t *testing.T) {
	for _, log := range []string{`{"severity":"error","ki`, `{"severity":"fatal"}`, `{"severity":"note"}`} {
		if _, err := ReadFindings(log); err == nil {
			t.Errorf("%s was accepted", log)
		}
	}
}
