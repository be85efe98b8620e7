package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gpu2cpu/bench/internal/suite"
)

// invent returns trials with the given best times, in which 0 is a failure.
func invent(names []string, contenders []contender, times ...float64) trials {
	var programs []suite.Program
	for _, name := range names {
		programs = append(programs, suite.Program{Name: name})
	}
	all := everyPair(programs, contenders)
	for i, t := range all {
		if t.rounds = []float64{3 * times[i], times[i]}; times[i] == 0 {
			t.err = errors.New("wrong result")
		}
	}
	return all
}

func TestSummary(t *testing.T) {
	contenders := []contender{{name: ourName, variant: cuda}, {name: "p", variant: openCL}, {name: "q", variant: openCL}}
	results := invent([]string{"a", launchWorkload, "b"}, contenders, 1, 4, 2, 50, 10, 20, 4, 32, 0)
	const want = `ms        gpu2cpu      p      q  best-opencl    /p    /q  /best-opencl
a            1.00   4.00   2.00         2.00  0.25  0.50          0.50
b            4.00  32.00   FAIL        32.00  0.12     -          0.12
geomean      2.00  11.31      -         8.00  0.18     -          0.25
(launch)    50.00  10.00  20.00        10.00  5.00  2.50          5.00
`
	s := summarise(results, contenders)
	if got := s.table(s.Peers).text(); got != want || results.failure() == nil {
		t.Errorf("got failure %v and\n%s", results.failure(), got)
	}
}

func TestUnchangedWorkloadsCountInAnOptimisationsWorth(t *testing.T) {
	ours, without := contender{name: ourName}, contender{name: "no narrow"}
	variations := slices.Concat(invent([]string{"a"}, []contender{ours, without}, 1, 4), invent([]string{"b"}, []contender{ours}, 9))
	if got := optimisationTable(variations).markdown(3); !strings.Contains(got, "| a 4.00 | 1 | 2.00 |") {
		t.Errorf("got\n%s", got)
	}
}

func TestRoundsMustAgreeOnASlowdown(t *testing.T) {
	with := &trial{rounds: slices.Repeat([]float64{2}, ablationRounds)}
	for agreed, rounds := range map[bool][]float64{true: {3, 3, 1, 3, 3, 90, 3, 3, 3}, false: {3, 3, 1, 3, 3, 90, 3, 1, 3}} {
		if factor, got := slowdown(&trial{rounds: rounds}, with); factor != 1.5 || got != agreed {
			t.Errorf("%v gives %v, %v", rounds, factor, got)
		}
	}
}

func TestThePageCanBeFilledAgain(t *testing.T) {
	first, err := fillPage("../../../docs/performance.md", map[string]string{"scaling": "stale figures\n"})
	path := filepath.Join(t.TempDir(), "page.md")
	if err = errors.Join(err, os.WriteFile(path, first, 0o666)); err != nil {
		t.Fatal(err)
	}
	second, err := fillPage(path, map[string]string{"scaling": "fresh figures\n"})
	if want := strings.Replace(string(first), "stale figures", "fresh figures", 1); err != nil || string(second) != want || want == string(first) {
		t.Errorf("got %v and\n%s", err, second)
	}
}
