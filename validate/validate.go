// Package validate runs kernels against reference outputs, and self-checking programs, for several methods and
// targets. docs/validate.md is its manual.
//
// Its internal packages also hold the IR's reference interpreter and the tester that feeds random kernels to the
// compiler. docs/go-api.md lists the names that other modules can rely on.
package validate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/sourcegraph/conc/stream"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
)

// defaultTimeout limits a case for which neither its file nor Options sets a limit.
const defaultTimeout = time.Minute

// Options say what to run, and how.
type Options struct {
	Tools *driver.Toolchain // the one field that has to be set
	// Build holds the options of every build.
	Build driver.Options
	// Each case runs with every method, of which the empty one is auto, on every machine. Both default to Build's.
	Methods  []parallel.Method
	Machines []target.Machine

	// Exclude holds patterns for what to leave out of folders, as --exclude takes them.
	Exclude []string
	// Filter, if set, keeps the cases whose FILE:NAME it matches.
	Filter *regexp.Regexp
	// InShard, if set, says which of the files are this run's share, by their positions among those found.
	InShard func(position int) bool
	Jobs    int // how many files are worked on at once
	Timeout time.Duration

	// Update records the files that cases name as expected: from the interpreter, or from a GPU if NVCC is set. It
	// writes those with which the run agrees.
	Update bool
	NVCC   string
	// Keep, if set, is a folder in which to save the buffers that each case leaves.
	Keep string
	// SkipUnchanged leaves out the cases that passed in an earlier such run, if none of their inputs has changed.
	// Update, Keep and Coverage need every case to run, and override it.
	SkipUnchanged bool
	// Coverage counts the device code that the cases run. The report is not OK if that is less than MinCoverage percent
	// of the lines.
	Coverage    bool
	MinCoverage float64
	// Outputs, if set, knows the files that the caller will write.
	Outputs *outfile.Plan

	// Flags holds the words that a command needs, besides the case, the target and the method, to repeat this run.
	Flags []string
	// Progress, if set, hears each result, in the order of the report.
	Progress func(Result)

	tally *tally // nil without Coverage
}

// Run validates the case files and the programs in or under the paths. It is an error if there is none. The report
// holds what is known even if there is an error.
func Run(ctx context.Context, paths []string, o Options) (*Report, error) {
	report := &Report{}
	found, running, err := o.find(ctx, paths)
	if found != nil {
		report.NotRun = found.notRun()
	}
	if err != nil {
		return report, err
	}
	known, records := slices.Concat(found.suites, found.neighbours()), &recorder{}
	if o.Update {
		records = o.newRecorder(running, known)
		if records.dir, err = os.MkdirTemp("", "gpu2cpu-update-"); err != nil {
			return report, err
		}
		defer os.RemoveAll(records.dir)
	}
	if err := records.planFiles(o.Outputs, known); err != nil {
		return report, err
	}
	var kept map[trial]string
	if o.Keep != "" {
		if kept, err = o.planKept(running); err != nil {
			return report, err
		}
	}
	if o.Coverage {
		if o.tally, err = newTally(); err != nil {
			return report, err
		}
		defer os.RemoveAll(o.tally.dir)
	}
	if report.Results = o.runSuites(ctx, running, records, kept); ctx.Err() != nil {
		return report, ctx.Err()
	}
	if report.Updates, err = records.commit(report.Results); err == nil && o.tally != nil {
		report.Coverage, err = o.finishCoverage(ctx, found.suites)
	}
	return report, err
}

// find fills in the options' defaults, and returns all that is under the paths and the suites that are to run.
func (o *Options) find(ctx context.Context, paths []string) (*finder, []*suite, error) {
	if o.Tools == nil {
		return nil, nil, errors.New("validate.Options has no Tools; driver.Open returns them")
	}
	if err := o.Build.Kernels.Check(); err != nil {
		return nil, nil, err
	}
	if len(o.Methods) == 0 {
		o.Methods = []parallel.Method{o.Build.Kernels.Method}
	}
	if len(o.Machines) == 0 {
		o.Machines = []target.Machine{cmp.Or(o.Build.Machine, target.Host())}
	}
	if o.Outputs == nil {
		o.Outputs = &outfile.Plan{}
	}
	o.Coverage = o.Coverage || o.MinCoverage > 0
	o.SkipUnchanged = o.SkipUnchanged && !o.Update && o.Keep == "" && !o.Coverage
	found, err := discover(paths, o.Exclude)
	if err != nil {
		return nil, nil, err
	}
	running, err := o.selectSuites(ctx, found.suites, paths)
	return found, running, err
}

func (o *Options) runSuites(ctx context.Context, suites []*suite, records *recorder, kept map[trial]string) []Result {
	jobs := max(o.Jobs, 1)
	if records.spansSuites() {
		jobs = 1
	}
	var all []Result
	workers := stream.New().WithMaxGoroutines(jobs)
	for _, s := range suites {
		workers.Go(func() stream.Callback {
			results := newSuiteRun(o, s, records, kept).run(ctx)
			return func() {
				for _, result := range results {
					if all = append(all, result); o.Progress != nil && ctx.Err() == nil {
						o.Progress(result)
					}
				}
			}
		})
	}
	workers.Wait()
	return all
}

// invalidCase marks a mistake in a case file or its data.
type invalidCase struct{ error }

func (e invalidCase) Unwrap() error { return e.error }

func isInvalid(err error) bool {
	_, is := errors.AsType[invalidCase](err)
	return is
}

func (o *Options) timeout(c *casefile.Case) time.Duration {
	return cmp.Or(o.Timeout, c.Timeout, defaultTimeout)
}
