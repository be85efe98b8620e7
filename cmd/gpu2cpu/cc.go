package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"gpu2cpu/cmd/gpu2cpu/internal/nvcc"
)

func ccCommand() command {
	return command{
		name:     "cc",
		operands: "[nvcc's flags] [flags] FILE... [-o OUTPUT]",
		summary:  "compile and link as nvcc does",
		details: `It takes nvcc's command line, and does the same when started through a link named nvcc:

  inputs      .cu .c .cpp .o .a .so, -x cu|c++|c, --options-file FILE
  stages      -c -dc -dlink -rdc=true -lib -shared -run -E -M -MM -MD -MMD -MF -MT -MP
  source      -I -isystem -include -D -U -std -arch -gencode --use_fast_math -fmad --default-stream -w
  host code   -O -g -Xcompiler -ccbin
  kernels     -G -lineinfo (kernels are always optimised)
  linking     -L -l -Xlinker -cudart

Flags that only tune a GPU are accepted and have no effect. The flags below are gpu2cpu's own.`,
		examples: []string{
			"gpu2cpu cc -O3 main.cu util.cpp -o app",
			"gpu2cpu cc -c -arch=sm_70 -Xcompiler -fopenmp solver.cu",
			"gpu2cpu cc --cpu=x86-64-v3 --remarks main.cu -o app",
		},
		define:    defineCC,
		ownSyntax: true,
	}
}

func defineCC(flags *pflag.FlagSet) action {
	var build buildFlags
	build.defineMachine(flags)
	build.defineKernels(flags)

	return func(ctx context.Context, args []string) error {
		args, err := nvcc.WithEnvironment(args)
		if err != nil {
			return usageError{err}
		}
		c, err := nvcc.Parse(args, flags)
		switch {
		case err != nil:
			return usageError{err}
		case c.Phase == nvcc.ShowHelp:
			return usageError{pflag.ErrHelp}
		case c.Phase == nvcc.ShowVersion:
			fmt.Print(nvcc.Version(ownVersion()))
			return nil
		case c.Phase == nvcc.ListArchitectures || c.Phase == nvcc.ListCodes:
			fmt.Print(c.Architectures())
			return nil
		}
		build.options.Kernels.LineInfo = c.Options.Kernels.LineInfo
		c.Options.Kernels = build.options.Kernels
		build.options = c.Options

		b, err := build.open()
		if err != nil {
			return err
		}
		defer b.Close()
		if err := c.Execute(ctx, b, os.Stdout); err != nil || c.Phase != nvcc.Run || c.DryRun {
			return err
		}
		program, err := filepath.Abs(c.LinkOutput())
		if err != nil {
			return err
		}
		return b.Exec(program, c.RunArgs)
	}
}
