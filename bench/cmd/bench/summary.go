package main

import (
	"fmt"
	"math"
	"slices"
)

// launchWorkload measures overhead, not a kernel, so it stays out of the geomeans.
const launchWorkload = "launch"

// summary is the comparison, in the form that --json prints.
type summary struct {
	Contenders []string        `json:"contenders"`
	Peers      []string        `json:"peers"`
	Workloads  map[string]*row `json:"workloads"`
	Geomean    *row            `json:"geomean"`
	scored     []string        // the workloads that count in the geomeans, in order
}

// row holds figures by contender. A ratio is gpu2cpu's time over that contender's.
type row struct {
	MS     map[string]float64   `json:"ms"`
	Ratio  map[string]float64   `json:"ratio"`
	Rounds map[string][]float64 `json:"rounds,omitzero"`
	Errors map[string]string    `json:"errors,omitzero"`
}

func summarise(results trials, contenders []contender) *summary {
	s := &summary{Peers: []string{}, Workloads: map[string]*row{}}
	for _, c := range contenders {
		s.Contenders = append(s.Contenders, c.name)
	}
	if slices.ContainsFunc(contenders, func(c contender) bool { return c.variant == openCL }) {
		s.Contenders = append(s.Contenders, bestOpenCL)
	}
	if s.Contenders[0] == ourName {
		s.Peers = s.Contenders[1:]
	}
	var times, ratios []map[string]float64
	for _, group := range results.byProgram() {
		name, r := group[0].program.Name, newRow(group)
		if s.Workloads[name] = r; name != launchWorkload {
			s.scored, times, ratios = append(s.scored, name), append(times, r.MS), append(ratios, r.Ratio)
		}
	}
	s.Geomean = &row{MS: geomeans(times, s.Contenders), Ratio: geomeans(ratios, s.Peers)}
	return s
}

func newRow(group trials) *row {
	r := &row{map[string]float64{}, map[string]float64{}, map[string][]float64{}, map[string]string{}}
	for _, t := range group {
		name := t.contender.name
		if t.err != nil {
			r.Errors[name] = t.err.Error()
			continue
		}
		r.MS[name], r.Rounds[name] = t.best(), t.rounds
		if best, ok := r.MS[bestOpenCL]; t.contender.variant == openCL && (!ok || t.best() < best) {
			r.MS[bestOpenCL] = t.best()
		}
	}
	for peer, ms := range r.MS {
		if ours, ok := r.MS[ourName]; ok && peer != ourName {
			r.Ratio[peer] = ours / ms
		}
	}
	return r
}

// geomeans gives none to a column with a failure: dropping a workload must not improve the score.
func geomeans(rows []map[string]float64, columns []string) map[string]float64 {
	means := map[string]float64{}
	for _, column := range columns {
		var values []float64
		for _, r := range rows {
			if value, ok := r[column]; ok {
				values = append(values, value)
			}
		}
		if len(values) > 0 && len(values) == len(rows) {
			means[column] = geomean(values)
		}
	}
	return means
}

func geomean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

// table returns every contender's time, and the ratios to the given peers.
func (s *summary) table(peers []string) table {
	cell := func(figures map[string]float64, column string) string {
		if value, ok := figures[column]; ok {
			return fmt.Sprintf("%.2f", value)
		}
		return "-"
	}
	line := func(name string, r *row) []string {
		cells := []string{name}
		for _, c := range s.Contenders {
			if r.Errors[c] != "" {
				cells = append(cells, "FAIL")
			} else {
				cells = append(cells, cell(r.MS, c))
			}
		}
		for _, peer := range peers {
			cells = append(cells, cell(r.Ratio, peer))
		}
		return cells
	}
	t := table{append([]string{"ms"}, s.Contenders...)}
	for _, peer := range peers {
		t[0] = append(t[0], "/"+peer)
	}
	for _, name := range s.scored {
		t = append(t, line(name, s.Workloads[name]))
	}
	t = append(t, line("geomean", s.Geomean))
	if launch := s.Workloads[launchWorkload]; launch != nil {
		t = append(t, line("("+launchWorkload+")", launch))
	}
	return t
}

func (s *summary) text() string {
	text := s.table(s.Peers).text()
	if len(s.Peers) > 0 {
		text += "\n/PEER is gpu2cpu's time over the peer's: below 1, gpu2cpu is faster.\n"
	}
	return text
}
