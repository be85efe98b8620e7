package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"gpu2cpu/cmd/gpu2cpu/internal/toolkit"
	"gpu2cpu/internal/shell"
)

func toolkitCommand() command {
	return command{
		name:     "toolkit",
		operands: "[flags] DIR",
		summary:  "write a folder that Makefiles and CMake take for a CUDA toolkit",
		details:  "DIR gets bin/nvcc, include and lib64. Its nvcc builds for the machine that the flags name.",
		examples: []string{
			"gpu2cpu toolkit ~/cuda-cpu && make CUDA_HOME=~/cuda-cpu",
			"gpu2cpu toolkit ~/cuda-cpu && cmake -B build -DCMAKE_CUDA_COMPILER=$HOME/cuda-cpu/bin/nvcc",
		},
		define: defineToolkit,
	}
}

func defineToolkit(flags *pflag.FlagSet) action {
	var build buildFlags
	build.defineMachine(flags)

	return func(ctx context.Context, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return usagef("name one folder")
		}
		dir, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		b, err := build.open()
		if err != nil {
			return err
		}
		defer b.Close()
		var given []string
		flags.Visit(func(f *pflag.Flag) { given = append(given, "--"+f.Name+"="+f.Value.String()) })
		if err := toolkit.Write(ctx, b.Toolchain, b.Machine, dir, given); err != nil {
			return err
		}
		fmt.Printf("Wrote the toolkit. To use it:\n  export CUDA_HOME=%s CUDA_PATH=%[1]s PATH=%s:\"$PATH\"\n",
			shell.Join(dir), shell.Join(filepath.Join(dir, "bin")))
		return nil
	}
}
