package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"gpu2cpu/cmd/gpu2cpu/internal/batch"
	"gpu2cpu/internal/files/outfile"
)

func translateCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "translate [flags] PATH... -o DIR",
		Short: "turn the kernels of files or whole trees into modules that C can call",
		Long: "a/b.cu gives DIR/a/b.ll and the header DIR/a/b.h, which declares k_launch for each kernel k.\n" +
			"DIR/link.flags holds what the linker needs. A file that fails does not stop the others.",
		Example: examples(
			"gpu2cpu translate kernels -o out",
			"gpu2cpu translate reduce.cu --instantiate 'reduce<float,256>' --emit=shared -o out",
			"gpu2cpu translate src --exclude 'test_*' --shard 2/8 --json report.json -o out",
		),
	}
	flags := c.Flags()
	var build buildFlags
	var selection batch.Selection
	var shard batch.Shard
	job := batch.Batch{Format: batch.LLVM}
	flags.StringVarP(&job.Output, "output", "o", "", "the `folder` to write to")
	defineChoice(flags, "emit", "", []string{"ll", "obj", "shared"}, "the `form` of a module", func(f string) { job.Format = batch.Format(f) })
	instances := flags.StringArray("instantiate", nil, "make this `instance` of a kernel template, such as 'reduce<float,256>'")
	flags.BoolVar(&job.Qualify, "qualify", false, "start each entry's name with its file's path: a_b_k_launch")
	flags.StringArrayVar(&selection.Include, "include", nil, "in folders, take only the files that match a `pattern`")
	flags.StringArrayVar(&selection.Exclude, "exclude", nil, "in folders, skip what matches a `pattern`")
	flags.Var(&shard, "shard", "take only the i-th of n parts, counting from 1")
	flags.IntVarP(&job.Jobs, "jobs", "j", 0, "the `number` of files at a time (default: one for each core)")
	flags.BoolVar(&job.Depfiles, "depfiles", false, "write a rule for make or ninja beside each module, as b.d")
	var jsonPath string
	defineOutput(flags, &jsonPath, "json", "", "write a report to `file`")
	quiet := flags.BoolP("quiet", "q", false, "print only diagnostics")
	build.defineSource(flags)
	build.defineMachine(flags)
	build.defineKernels(flags)

	c.RunE = func(c *cobra.Command, paths []string) (err error) {
		var plan outfile.Plan
		if err := claimReport(&plan, jsonPath, "the JSON report", translateReportKind); err != nil {
			return err
		}
		selection.Paths = paths
		switch err := selection.Check(); {
		case err != nil:
			return usageError{err}
		case len(paths) == 0:
			return usagef("no file or folder to translate")
		case job.Output == "":
			return usagef("no output folder; name one with -o")
		case job.Jobs < 0:
			return usagef("-j needs a positive number")
		case job.Jobs == 0:
			job.Jobs = runtime.GOMAXPROCS(0)
		}
		if job.Build, err = build.open(); err != nil {
			return err
		}
		defer job.Build.Close()
		units := selection.Find(job.Output)
		if len(units) == 0 {
			return errors.New("found no .cu file to translate")
		}
		if job.Instances, err = batch.AssignInstances(*instances, units); err != nil {
			return err
		}
		return translate(c.Context(), &job, shard.Select(units), &plan, jsonPath, *quiet)
	}
	return c
}

type translateReport struct {
	Version    int            `json:"version"`
	Target     string         `json:"target"`
	CPU        string         `json:"cpu"`
	Translated int            `json:"translated"` // with the unchanged
	Unchanged  int            `json:"unchanged"`
	Failed     int            `json:"failed"`
	Files      []batch.Result `json:"files"`
}

var translateReportKind = outfile.Matching("a report of gpu2cpu's", `\A\{\s*"version": *\d+,\s*"target": *"[^"]*",\s*"cpu":`)

func translate(ctx context.Context, job *batch.Batch, units []batch.Unit, plan *outfile.Plan, jsonPath string, quiet bool) (err error) {
	report := translateReport{Version: 1, Target: job.Build.Machine.Triple(), CPU: job.Build.Machine.CPU()}
	quiet = quiet || jsonPath == "-"
	progress := startProgress(len(units), quiet)
	report.Files, err = job.Run(ctx, units, plan, func(result batch.Result) {
		progress.step(fmt.Sprintf("%s %s", result.Status, result.Source), result.Messages)
	})
	progress.finish()
	if report.Files == nil {
		return err
	}
	for _, result := range report.Files {
		switch result.Status {
		case batch.Failed:
			report.Failed++
		case batch.Unchanged:
			report.Unchanged++
			report.Translated++
		case batch.Translated:
			report.Translated++
		}
	}
	if !quiet {
		fmt.Printf("%d translated (%d unchanged), %d failed\n", report.Translated, report.Unchanged, report.Failed)
	}
	if err := errors.Join(err, writeJSON(jsonPath, report)); err != nil {
		return err
	}
	if report.Failed > 0 {
		return errReported
	}
	return nil
}
