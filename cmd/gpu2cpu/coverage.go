package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/parallel"
)

const coverageUse = "the coverage"

func coverageCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "coverage [flags] [FILE...]",
		Short: "add up the tracefiles of --coverage, and show which lines never ran",
		Long:  "With no file, it reads " + coverage.DefaultName + ".",
		Example: examples(
			"gpu2cpu coverage",
			"gpu2cpu coverage shard1.info shard2.info -o all.info --min 95",
		),
	}
	var output string
	var minimum float64
	defineOutput(c.Flags(), &output, "output", "o", "write the sum to `file`")
	definePercent(c.Flags(), &minimum, "min", "fail if less than this `percent` of the lines ran")

	c.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{coverage.DefaultName}
		}
		plan, all := &outfile.Plan{}, coverage.New()
		if err := planOutput(plan, output, "the sum", coverage.Kind); err != nil {
			return err
		}
		for _, path := range paths {
			one, err := coverage.Read(path)
			if err := cmp.Or(plan.Reads(path, "an input"), err); err != nil {
				return err
			}
			if err := all.Merge(one); err != nil {
				return diag.Errorf(parallel.Pos{File: path}, "%v than those before them", err)
			}
		}
		if err := writeReport(output, func() ([]byte, error) { return all.Bytes(), nil }); err != nil {
			return err
		}
		summary, table := all.Summary(), os.Stdout
		if output == "-" {
			table = os.Stderr
		}
		summary.Print(table)
		return summary.Require(minimum)
	}
	return c
}

// defineCoverage defines --coverage[=FILE]. A file that it names is found from here, and the default from wherever a
// program starts.
func defineCoverage(flags *pflag.FlagSet, path *string) {
	flags.Func("coverage", "count the lines and branches of device code that run, into an lcov `file`", func(value string) (err error) {
		if value == "" || value == "-" || strings.Contains(value, "\n") {
			return errors.New("it needs the name of a file")
		}
		if *path = value; value != coverage.DefaultName {
			*path, err = filepath.Abs(value)
			err = cmp.Or(err, planOutput(&outfile.Plan{}, value, coverageUse, coverage.Kind))
		}
		return err
	})
	flags.Lookup("coverage").NoOptDefVal = coverage.DefaultName
}

func definePercent(flags *pflag.FlagSet, percent *float64, name, usage string) {
	flags.Func(name, usage, func(value string) (err error) {
		if *percent, err = strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64); err != nil || !(0 <= *percent && *percent <= 100) {
			return errors.New("it needs a number from 0 to 100")
		}
		return nil
	})
}
