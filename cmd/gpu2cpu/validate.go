package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gpu2cpu/cmd/gpu2cpu/internal/batch"
	"gpu2cpu/driver"
	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/target"
	"gpu2cpu/validate"
)

func validateCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "validate [flags] PATH...",
		Short: "run kernels against reference outputs, and programs that check themselves",
		Long: "It finds case files (.toml), and .cu files with a main, which pass if they exit with 0.\n" +
			"A buffer's reference is its stored output where there is one, and otherwise the interpreter's.",
		Example: examples(
			"gpu2cpu validate kernels --junit report.xml",
			"gpu2cpu validate kernels --target=x86_64,aarch64 --method=auto,fiber",
			"gpu2cpu validate saxpy.toml --update",
		),
	}
	flags := c.Flags()
	f := &validateFlags{}
	flags.StringSliceVar(&f.methods, "method", nil, "a `list` of methods: auto, distribute, fiber, omp (default auto)")
	flags.StringSliceVar(&f.triples, "target", nil, "a `list` of targets: x86_64-linux-gnu, aarch64-linux-gnu (default: this machine)")
	flags.StringSliceVar(&f.cpus, "cpu", nil, "a `list` of CPUs, each for its own target (default: this CPU, or the target's baseline)")
	flags.Func("filter", "run only the cases whose FILE:NAME matches a `regexp`", func(text string) (err error) {
		if f.Filter, err = regexp.Compile(text); err != nil && strings.HasSuffix(text, "]") { // a name, such as k[shift=-1]
			f.Filter, err = regexp.Compile(regexp.QuoteMeta(text))
		}
		return err
	})
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "in folders, skip what matches a `pattern`")
	flags.Var(&f.shard, "shard", "take only the i-th of n parts of the files, counting from 1")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "the `number` of files at a time (default: one for each core)")
	flags.BoolVar(&f.Update, "update", false, "record the files that cases expect from the interpreter, and write those that the run meets")
	flags.StringVar(&f.NVCC, "record-with", "", "as --update, but from a GPU, building with this `nvcc`")
	defineOutput(flags, &f.junit, "junit", "", "write a JUnit report to `file`")
	defineOutput(flags, &f.json, "json", "", "write a JSON report to `file`")
	defineOutput(flags, &f.html, "html", "", "write a page that draws where the wrong values lie to `file`")
	flags.StringVar(&f.Keep, "keep", "", "save the buffers that each case leaves, and their references, in a `folder`")
	flags.BoolVar(&f.SkipUnchanged, "skip-unchanged", false, "leave out the cases that have passed with the same inputs")
	defineCoverage(flags, &f.tracefile)
	definePercent(flags, &f.MinCoverage, "min-coverage", "fail if less than this `percent` of the lines of device code ran")
	flags.BoolVar(&f.gdb, "gdb", false, "run one case under gdb; arguments after -- are gdb's")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only failures")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show what passing cases print, and list the files that are not run")
	offer(flags, "method", methodNames...)
	offer(flags, "target", "x86_64-linux-gnu", "aarch64-linux-gnu")
	offer(flags, "cpu", target.CPUs()...)

	// These decide a case's outcome, so the command that repeats a failure has to have them.
	decisive := pflag.NewFlagSet("", pflag.ContinueOnError)
	decisive.SortFlags = false
	decisive.DurationVar(&f.Timeout, "timeout", 0, "the `time` that any case may take, such as 30s (default: the case's, or 1m)")
	f.build.defineSource(decisive)
	f.build.defineMachine(decisive)
	f.build.defineKernels(decisive)
	decisive.VisitAll(func(flag *pflag.Flag) {
		if flags.Lookup(flag.Name) == nil && flag.Name != "remarks" && flag.Name != "print-after" {
			flag.Value = recordedValue{flag.Value, flag.Name, &f.Flags}
			flags.AddFlag(flag)
		}
	})
	c.RunE = func(c *cobra.Command, paths []string) error {
		if dash := c.ArgsLenAtDash(); f.gdb && dash >= 0 {
			paths, f.gdbArgs = paths[:dash], paths[dash:]
		}
		return f.run(c.Context(), paths)
	}
	return c
}

type validateFlags struct {
	validate.Options
	build                  buildFlags
	shard                  batch.Shard
	methods, triples, cpus []string
	junit, json, html      string
	tracefile              string
	quiet, verbose, gdb    bool
	gdbArgs                []string
}

// recordedValue notes each use of a flag.
type recordedValue struct {
	pflag.Value
	name string
	uses *[]string
}

func (v recordedValue) Set(text string) error {
	*v.uses = append(*v.uses, "--"+v.name+"="+text)
	return v.Value.Set(text)
}

func (f *validateFlags) resolve(paths []string) (err error) {
	f.Coverage = f.tracefile != "" || f.MinCoverage > 0
	switch {
	case len(paths) == 0:
		return usagef("no file or folder to validate")
	case f.Jobs < 0:
		return usagef("-j needs a positive number")
	case f.Timeout < 0:
		return usagef("--timeout needs a positive time")
	case f.SkipUnchanged && (f.Update || f.NVCC != "" || f.Keep != "" || f.Coverage):
		return usagef("--skip-unchanged cannot go with --update, --keep or coverage, which need every case to run")
	case f.MinCoverage > 0 && f.shard.Count > 1:
		return usagef("a shard has only part of the counts; give each --coverage, and their files to `gpu2cpu coverage --min`")
	case f.gdb && (f.Update || f.Coverage || f.NVCC != "" || f.Keep+f.junit+f.json+f.html != ""):
		return usagef("--gdb writes no reference, buffer or report")
	case f.Jobs == 0:
		f.Jobs = runtime.GOMAXPROCS(0)
	}
	if err := (&batch.Selection{Exclude: f.Exclude}).Check(); err != nil {
		return usageError{err}
	}
	for _, name := range f.methods {
		if !slices.Contains(methodNames, name) {
			return usagef("unknown method %q; the choices are %s", name, strings.Join(methodNames, ", "))
		}
		if f.build.options.Kernels.Sanitize && name != "auto" && name != "fiber" {
			return usagef("--sanitize runs kernels as fibers, and cannot go with --method=%s", name)
		}
		f.Methods = append(f.Methods, methodNamed(name))
	}
	if err := f.resolveMachines(); err != nil {
		return usageError{err}
	}
	if f.shard.Count > 0 {
		f.InShard = func(position int) bool { return position%f.shard.Count == f.shard.Index-1 }
	}
	if f.NVCC != "" {
		if _, err := exec.LookPath(f.NVCC); err != nil {
			return fmt.Errorf("cannot run %s; recording from a GPU needs NVIDIA's toolkit", f.NVCC)
		}
		f.Update = true
	}
	f.Build, err = f.build.resolve()
	return err
}

// resolveMachines gives each target the CPUs that are its own, or else its default one.
func (f *validateFlags) resolveMachines() error {
	if len(f.triples) == 0 {
		f.triples = []string{""}
	}
	placed := map[string]bool{}
	for _, triple := range f.triples {
		usual, err := target.Select(triple, "")
		if err != nil {
			return err
		}
		var machines []target.Machine
		for _, cpu := range f.cpus {
			if machine, err := target.Select(triple, cpu); err == nil {
				machines, placed[cpu] = append(machines, machine), true
			}
		}
		if machines == nil {
			machines = append(machines, usual)
		}
		for _, machine := range machines {
			machine.SLEEF = machine.SLEEF && !f.build.noSLEEF
			f.Machines = append(f.Machines, machine)
		}
	}
	for _, cpu := range f.cpus {
		if _, err := target.Select(f.triples[0], cpu); !placed[cpu] {
			return err
		}
	}
	return nil
}

func (f *validateFlags) claimReports(paths []string) error {
	flagOf := map[string]string{}
	for _, report := range []struct{ flag, path string }{{"--junit", f.junit}, {"--json", f.json}, {"--html", f.html}} {
		if other := flagOf[report.path]; other != "" && report.path != "" {
			return usagef("%s and %s cannot both write to %s", other, report.flag, report.path)
		}
		flagOf[report.path] = report.flag
	}
	f.Outputs = &outfile.Plan{}
	for _, path := range paths {
		if err := f.Outputs.Reads(path, "an input"); err != nil {
			return err
		}
	}
	return errors.Join(
		claimReport(f.Outputs, f.tracefile, coverageUse, coverage.Kind),
		claimReport(f.Outputs, f.junit, "the JUnit report", validate.JUnitReport),
		claimReport(f.Outputs, f.json, "the JSON report", validate.JSONReport),
		claimReport(f.Outputs, f.html, "the HTML report", validate.HTMLReport))
}

func (f *validateFlags) run(ctx context.Context, paths []string) (err error) {
	if err := f.claimReports(paths); err != nil {
		return err
	}
	if err := f.resolve(paths); err != nil {
		return err
	}
	if f.Tools, err = driver.Open(os.Stderr); err != nil {
		return err
	}
	defer f.Tools.Close()
	quiet := f.quiet || f.junit == "-" || f.json == "-" || f.html == "-"
	f.Progress = func(result validate.Result) {
		if !result.OK() {
			fmt.Fprintln(os.Stderr, result.String())
		} else if !quiet {
			if fmt.Println(result.String()); f.verbose && result.Output != "" {
				fmt.Println(result.Printed())
			}
		}
	}
	if f.gdb {
		return f.debug(ctx, paths)
	}
	annotate := prepareAnnotations()
	report, err := validate.Run(ctx, paths, f.Options)
	annotate(report)
	if f.printNotes(report, quiet); err != nil {
		return err
	}
	if !quiet {
		fmt.Println(report.Summary())
	}
	if err := errors.Join(writeReport(f.junit, report.JUnit), writeReport(f.json, report.JSON), writeReport(f.html, report.HTML)); err != nil {
		return err
	}
	if c := report.Coverage; c != nil {
		if err := writeReport(f.tracefile, c.Tracefile); err != nil {
			return err
		} else if c.Shortfall != "" {
			return errors.New(c.Shortfall)
		}
	}
	if !report.OK() {
		return errReported
	}
	return nil
}

// debug replaces this process by gdb, which then has the terminal and its signals to itself.
func (f *validateFlags) debug(ctx context.Context, paths []string) error {
	gdb, err := exec.LookPath("gdb")
	if err != nil {
		return errors.New("gdb is not installed")
	}
	opening, command, err := validate.Debug(ctx, paths, f.Options)
	if err != nil {
		return err
	}
	line := slices.Concat([]string{gdb, "-q"}, opening, f.gdbArgs, []string{"--args"}, command)
	return fmt.Errorf("cannot start %s: %w", gdb, syscall.Exec(gdb, line, os.Environ()))
}

// prepareAnnotations returns a function that marks failures in GitHub's pages, if that is where this runs. Until then
// GitHub takes no commands from the log, which quotes what users' code prints.
func prepareAnnotations() func(*validate.Report) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return func(*validate.Report) {}
	}
	token := rand.Text()
	fmt.Fprintf(os.Stderr, "::stop-commands::%s\n", token)
	return func(report *validate.Report) {
		fmt.Fprintf(os.Stderr, "::%s::\n%s", token, report.Annotations(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), ".")))
	}
}

// printNotes prints what the summary leaves out. A quiet run still says what it has changed, and what it is asked.
func (f *validateFlags) printNotes(report *validate.Report, quiet bool) {
	out := os.Stdout
	if quiet {
		out = os.Stderr
	}
	for _, update := range report.Updates {
		if update.Written || !quiet {
			fmt.Fprintln(out, update)
		}
	}
	for _, file := range report.NotRun {
		if f.verbose {
			fmt.Fprintln(out, file)
		}
	}
	if c := report.Coverage; c != nil && (!quiet || c.Shortfall != "") {
		c.Print(out)
	}
	if n := len(report.NotRun); n > 0 && !quiet && !f.verbose {
		fmt.Printf("files not run: %d; -v says why\n", n)
	}
	if n := report.Unreferenced(); n > 0 && !quiet {
		fmt.Printf("passes without a stored reference: %d\n", n)
	}
}
