// Package validate runs kernels against reference outputs, and self-checking programs, for several methods and
// targets. docs/validate.md is its manual.
//
// Its internal packages also hold the IR's reference interpreter and the tester that feeds random kernels to the
// compiler.
//
// Run needs a toolchain that only gpu2cpu's internal packages can open. Other Go modules run gpu2cpu validate --json.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/stream"

	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/sanitize"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
)

// defaultTimeout limits a case for which neither its file nor Options sets a limit.
const defaultTimeout = time.Minute

// Options say what to run, and how.
type Options struct {
	Tools *driver.Toolchain
	// Build holds the options of every build, but for the machine and the method.
	Build driver.Options
	// Each case runs with every method, of which the empty one is auto, on every machine. Both default to one.
	Methods  []parallel.Method
	Machines []target.Machine

	// Filter, if set, keeps the cases whose FILE:NAME it matches.
	Filter *regexp.Regexp
	// InShard, if set, says which of the files are this run's share, by their positions among those found.
	InShard func(position int) bool
	Jobs    int // how many files are worked on at once
	Timeout time.Duration

	// Update first rewrites the files that cases name as expected: from the interpreter, or from a GPU if NVCC is set.
	Update bool
	NVCC   string

	// Flags holds the words that a command needs, besides the case, the target and the method, to repeat this run.
	Flags []string
	// Progress, if set, hears each result, in the order of the report.
	Progress func(Result)
}

// Run validates the case files and the programs in or under the paths. It is an error if there is none.
func Run(ctx context.Context, paths []string, o Options) (*Report, error) {
	if len(o.Methods) == 0 {
		o.Methods = []parallel.Method{""}
	}
	if len(o.Machines) == 0 {
		o.Machines = []target.Machine{target.Host()}
	}
	suites, err := o.selectSuites(paths)
	if err != nil {
		return nil, err
	}
	report, workers := &Report{}, stream.New().WithMaxGoroutines(max(o.Jobs, 1))
	for i, s := range suites {
		if o.InShard != nil && !o.InShard(i) {
			continue
		}
		workers.Go(func() stream.Callback {
			results := o.runSuite(ctx, s)
			return func() {
				for _, result := range results {
					if report.Results = append(report.Results, result); o.Progress != nil && ctx.Err() == nil {
						o.Progress(result)
					}
				}
			}
		})
	}
	workers.Wait()
	return report, ctx.Err()
}

// suite is a case file, or a program that has none.
type suite struct {
	path string
	*casefile.File
	err error // why it cannot be read
}

func (o *Options) selectSuites(paths []string) ([]*suite, error) {
	suites, err := discover(paths)
	if err != nil {
		return nil, err
	}
	if len(suites) == 0 {
		return nil, fmt.Errorf("there is no case file or program in %s", strings.Join(paths, ", "))
	}
	if o.Filter != nil {
		suites = slices.DeleteFunc(suites, func(s *suite) bool {
			if s.err != nil {
				return false // it may hold a case that matches
			}
			s.Cases = slices.DeleteFunc(s.Cases, func(c *casefile.Case) bool { return !o.Filter.MatchString(s.path + ":" + c.Name) })
			return len(s.Cases) == 0
		})
	}
	if len(suites) == 0 {
		return nil, fmt.Errorf("no case matches the filter %s", o.Filter)
	}
	if o.Update && !slices.ContainsFunc(suites, (*suite).mayRecord) {
		return nil, errors.New(`there is nothing to record: give an output buffer expect = "FILE.npy"`)
	}
	return suites, nil
}

func (s *suite) mayRecord() bool {
	return s.err != nil || slices.ContainsFunc(s.Cases, func(c *casefile.Case) bool {
		return slices.ContainsFunc(c.Args, func(a *casefile.Arg) bool { return a.Buffer != nil && a.Buffer.Expect != "" })
	})
}

// variant is one way to build a source.
type variant struct {
	machine target.Machine
	method  parallel.Method
}

// check runs a prepared case in one variant.
type check func(context.Context, variant) ([]Mismatch, error)

func (o *Options) runSuite(ctx context.Context, s *suite) []Result {
	if s.err != nil {
		return []Result{{File: s.path, Status: Invalid, Message: driver.Describe(s.err)}}
	}
	b := newBuilder(o, s)
	defer b.close()
	var results []Result
	for _, c := range s.Cases {
		if ctx.Err() != nil {
			break
		}
		results = append(results, o.runCase(ctx, b, c)...)
	}
	return results
}

func (o *Options) runCase(ctx context.Context, b *builder, c *casefile.Case) []Result {
	start, common := time.Now(), Result{File: b.path, Case: c.Name, Kernel: c.Kernel}
	prepare := o.prepareKernel
	if c.Kernel == "" {
		prepare = o.prepareProgram
	}
	run, err := prepare(ctx, b, c)
	if _, isInvalid := errors.AsType[invalidCase](err); isInvalid {
		common.Status, common.Message = Invalid, driver.Describe(err)
		return []Result{common}
	}
	var results []Result
	for _, machine := range o.Machines {
		for _, method := range o.Methods {
			result, failure := common, err
			result.Target, result.CPU, result.Method = machine.Triple(), machine.CPU(), cmp.Or(string(method), "auto")
			if err == nil {
				result.Mismatches, failure = run(ctx, variant{machine, method})
				result.Findings, b.sanitizer = b.sanitizer.Findings, sanitize.Collector{}
			}
			result.judge(failure, c.XFail, o.Flags)
			result.Seconds, start = time.Since(start).Seconds(), time.Now()
			results = append(results, result)
		}
	}
	return results
}

// invalidCase marks a mistake in a case file, which no xfail excuses.
type invalidCase struct{ error }

func (e invalidCase) Unwrap() error { return e.error }

func (o *Options) timeout(c *casefile.Case) time.Duration {
	return cmp.Or(o.Timeout, c.Timeout, defaultTimeout)
}
