// Command bench times gpu2cpu, OpenCL CPU runtimes and hand-written OpenMP on the same workloads. It runs anywhere in
// the repository; bench/README.md gives the rules.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"gpu2cpu/bench/internal/suite"
)

type options struct {
	gpu2cpu, cxx, cpu         string
	opencl, only              []string
	root, dir, buildDir, page string
	quick, small, json        bool
	report, ablate, tensor    bool
	rounds, iters, timeout    int
}

func (o *options) harness() string { return filepath.Join(o.root, "bench", "harness") }

func (o *options) writesPage() bool { return o.report || o.ablate || o.tensor }

func main() {
	o, err := parseFlags(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	} else if err != nil {
		notef("bench: %v", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, o)
	stop()
	if err != nil {
		notef("bench: %v", err)
		os.Exit(1)
	}
}

func notef(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func parseFlags(args []string) (*options, error) {
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	o := &options{root: root}
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVar(&o.gpu2cpu, "gpu2cpu", "", "the `path` of gpu2cpu; without it only the peers run")
	flags.StringArrayVar(&o.opencl, "opencl", nil, "an OpenCL runtime, as `NAME=ICD_OR_PREFIX`[,VAR=VALUE...]; repeatable (default: the system's)")
	flags.StringVar(&o.cxx, "cxx", "clang++-19", "the `clang` that builds the peers")
	flags.StringVar(&o.cpu, "cpu", "", "build gpu2cpu's and OpenMP's programs for this `level`, such as x86-64-v3 (default: this CPU)")
	flags.StringVar(&o.dir, "dir", filepath.Join(root, "bench", "workloads"), "the `folder` of workloads")
	flags.StringSliceVar(&o.only, "only", nil, "run only these `workloads`")
	flags.BoolVar(&o.quick, "quick", false, "1 round of 3 iterations")
	flags.BoolVar(&o.small, "small", false, "tiny inputs, to check results only")
	flags.IntVar(&o.rounds, "rounds", 5, "processes per workload and contender")
	flags.IntVar(&o.iters, "iters", 5, "timed iterations per process")
	flags.IntVar(&o.timeout, "timeout", 300, "`seconds` per build or run")
	flags.StringVar(&o.buildDir, "build-dir", "", "build in `folder`, reusing the peers' binaries (default: a temporary one)")
	flags.BoolVar(&o.json, "json", false, "print JSON instead of the table")
	flags.BoolVar(&o.report, "report", false, "also measure peaks and scaling, and rewrite the page's figures")
	flags.BoolVar(&o.ablate, "ablate", false, "measure what each optimisation is worth instead, and rewrite that table of the page")
	flags.BoolVar(&o.tensor, "tensor", false, "measure the programs for tensor cores instead, and rewrite that table of the page")
	flags.StringVar(&o.page, "page", filepath.Join(root, "docs", "performance.md"), "the `file` that --report, --ablate and --tensor rewrite")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if !flags.Changed("rounds") && (o.quick || o.small) {
		o.rounds = 1
	}
	if !flags.Changed("rounds") && o.ablate && !o.quick && !o.small {
		o.rounds = ablationRounds
	}
	if !flags.Changed("iters") && o.small {
		o.iters = 1
	} else if !flags.Changed("iters") && o.quick {
		o.iters = 3
	}
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected %q; name workloads with --only", flags.Arg(0))
	case min(o.rounds, o.iters, o.timeout) < 1:
		return nil, errors.New("--rounds, --iters and --timeout must be at least 1")
	case o.gpu2cpu != "" && !installed(o.gpu2cpu):
		return nil, fmt.Errorf("--gpu2cpu %s: not an executable", o.gpu2cpu)
	case o.report && (o.gpu2cpu == "" || !installed(o.cxx)):
		return nil, fmt.Errorf("--report needs --gpu2cpu and %s", o.cxx)
	case o.ablate && (o.gpu2cpu == "" || o.report):
		return nil, errors.New("--ablate needs --gpu2cpu, and a run apart from --report")
	case o.tensor && (o.gpu2cpu == "" || o.report || o.ablate):
		return nil, errors.New("--tensor needs --gpu2cpu, and a run apart from --report and --ablate")
	case o.writesPage() && o.cpu != "":
		return nil, errors.New("the page's tables are for this CPU, so --cpu cannot rewrite them")
	case o.writesPage() && o.small && !flags.Changed("page"):
		return nil, errors.New("times at --small mean nothing; name a copy of the page with --page")
	}
	return o, nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "bench", "harness")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this inside gpu2cpu's repository")
}

func (o *options) workloads() ([]suite.Program, error) {
	all, err := suite.Find(o.dir, ".cu")
	if err == nil && o.ablate {
		var kinds []suite.Program
		kinds, err = suite.Find(filepath.Join(o.root, "bench", "kinds"), ".cu")
		all = append(all, kinds...)
	}
	if err != nil || len(o.only) == 0 {
		return all, err
	}
	var names []string
	for _, p := range all {
		names = append(names, p.Name)
	}
	for _, name := range o.only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--only %s: choose from %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(p suite.Program) bool { return !slices.Contains(o.only, p.Name) }), nil
}

func run(ctx context.Context, o *options) error {
	workloads, err := o.workloads()
	if err != nil {
		return err
	}
	if o.writesPage() {
		if _, err := fillPage(o.page, nil); err != nil {
			return err
		}
	}
	if o.buildDir == "" {
		if o.buildDir, err = os.MkdirTemp("", "gpu2cpu-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(o.buildDir)
	}
	if o.buildDir, err = filepath.Abs(o.buildDir); err != nil {
		return err
	}
	r := &runner{options: o, built: map[string]error{}}
	if o.ablate {
		return r.writeAblations(ctx, workloads)
	}
	if o.tensor {
		return r.writeTensorCores(ctx)
	}
	contenders, err := o.contenders()
	if err != nil {
		return err
	}
	results, err := r.measure(ctx, everyPair(workloads, contenders), o.rounds)
	if err != nil {
		return err
	}
	s := summarise(results, contenders)
	if o.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(s)
	} else {
		_, err = os.Stdout.WriteString(s.text())
	}
	// A peer that fails shows as such in the report.
	if err == nil && o.report {
		err = r.writeReport(ctx, workloads, results, s)
	}
	return errors.Join(err, results.failure())
}
