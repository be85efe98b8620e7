package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"gpu2cpu/bench/internal/suite"
)

// trial is one contender on one program.
type trial struct {
	program      suite.Program
	contender    contender
	rounds       []float64 // milliseconds
	bytes, flops float64   // the work that the program declares
	err          error
}

func (t *trial) best() float64 { return slices.Min(t.rounds) }

// rates returns gigabytes and gigaflops a second.
func (t *trial) rates() (bandwidth, arithmetic float64) {
	nanoseconds := t.best() * 1e6
	return t.bytes / nanoseconds, t.flops / nanoseconds
}

// trials are grouped by program.
type trials []*trial

func everyPair(programs []suite.Program, contenders []contender) trials {
	var all trials
	for _, p := range programs {
		for _, c := range contenders {
			all = append(all, &trial{program: p, contender: c})
		}
	}
	return all
}

func (all trials) byProgram() []trials {
	var groups []trials
	for i, t := range all {
		if i == 0 || t.program != all[i-1].program {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

// by returns the first trial of the named contender, or nil.
func (all trials) by(name string) *trial {
	if i := slices.IndexFunc(all, func(t *trial) bool { return t.contender.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all trials) failure() error {
	failed := slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return t.err == nil })
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d measurements failed", len(failed), len(all))
	}
	return nil
}

// measure fills in the trials. In each round a program's contenders take turns, and another one goes first.
func (r *runner) measure(ctx context.Context, all trials, rounds int) (trials, error) {
	r.buildAll(ctx, all)
	for round := range rounds {
		notef("round %d of %d", round+1, rounds)
		for _, group := range all.byProgram() {
			for turn := range group {
				t := group[(round+turn)%len(group)]
				if t.err != nil {
					continue
				}
				if t.err = r.timeOnce(ctx, t); ctx.Err() != nil {
					return nil, context.Cause(ctx)
				} else if t.err != nil {
					notef("FAIL %s on %s: %v", t.program.Name, t.contender.name, t.err)
				}
			}
		}
	}
	return all, nil
}

var (
	timeLine = regexp.MustCompile(`(?m)^ok (\d+\.\d+) ms$`)
	workLine = regexp.MustCompile(`(?m)^work (\d+) bytes (\d+) flops$`)
)

func (r *runner) timeOnce(ctx context.Context, t *trial) error {
	if err := r.built[r.binary(t)]; err != nil {
		return err
	}
	command := []string{r.binary(t), "--iters", strconv.Itoa(r.iters)}
	if r.small {
		command = append(command, "--small")
	}
	output, err := r.execute(ctx, t.contender.env, command)
	if err != nil {
		return err
	}
	number := func(digits []byte) float64 {
		value, _ := strconv.ParseFloat(string(digits), 64)
		return value
	}
	if work := workLine.FindSubmatch(output); work != nil {
		t.bytes, t.flops = number(work[1]), number(work[2])
	}
	timing := timeLine.FindSubmatch(output)
	if timing == nil || number(timing[1]) == 0 {
		return errors.New("no timing in the output")
	}
	t.rounds = append(t.rounds, number(timing[1]))
	return nil
}
