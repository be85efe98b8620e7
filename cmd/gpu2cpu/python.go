package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gpu2cpu/cmd/gpu2cpu/internal/batch"
	"gpu2cpu/cmd/gpu2cpu/internal/nvcc"
	"gpu2cpu/driver"
)

// pythonCommand is the compiler's half of python/gpu2cpu/_compiler.py. The two always come in one wheel.
func pythonCommand() *cobra.Command {
	c := &cobra.Command{
		Use:                "python-module [nvcc's flags] [flags] -odir DIR FILE",
		Short:              "build a module for the Python package, and describe it as JSON",
		Hidden:             true,
		DisableFlagParsing: true,
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	var build buildFlags
	var request batch.Request
	build.defineMachine(flags)
	build.defineKernels(flags)
	defineCoverage(flags, &build.options.Kernels.Coverage)
	flags.StringVar(&request.Instance, "instance", "", "build only this instance of a kernel template")
	fromInput := flags.Bool("stdin", false, "read the source from standard input, in place of FILE")

	c.RunE = func(c *cobra.Command, args []string) error {
		line, err := nvcc.Parse(args, flags)
		if err != nil {
			return err
		}
		if line.Phase != nvcc.Link || len(line.Inputs) != 1 || line.Output != "" {
			return errors.New("the flags cannot name files, libraries, outputs or stages")
		}
		if request.Source, request.Output = line.Inputs[0], line.OutputDir; *fromInput {
			if request.Text, err = io.ReadAll(io.LimitReader(os.Stdin, driver.MaxSourceBytes+1)); err != nil {
				return err
			}
		}
		build.takeFrom(line)
		b, err := build.open()
		if err != nil {
			return err
		}
		defer b.Close()
		module, err := request.Build(c.Context(), b)
		if err != nil {
			return err
		}
		return writeJSON("-", module)
	}
	return c
}
