package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gpu2cpu/cpuify"
	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/parallel"
)

func optCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "opt [flags] FILE",
		Short: "run named passes on IR text and print the result",
		Long:  "FILE is IR text (.pir), or a CUDA source whose device code is imported first.",
		Example: examples(
			"gpu2cpu opt scan.cu -o scan.pir",
			"gpu2cpu opt scan.pir --passes=rotate-while,simplify",
			"gpu2cpu opt scan.pir --passes=all --emit-llvm",
		),
	}
	flags := c.Flags()
	var build buildFlags
	passes := flags.StringSlice("passes", nil, "the `names` of the passes to run in order, or all for the whole pipeline")
	list := flags.Bool("list", false, "list the passes, and what --disable can leave out")
	llvm := flags.Bool("emit-llvm", false, "print LLVM text, for which every kernel needs a method")
	output := "-"
	defineOutput(flags, &output, "output", "o", "write the result to `file`")
	build.defineSource(flags)
	build.defineMachine(flags)
	build.defineKernels(flags)

	c.RunE = func(c *cobra.Command, args []string) error {
		if *list {
			listPasses()
			return nil
		}
		wholePipeline := slices.Equal(*passes, []string{driver.AllStages})
		for _, name := range *passes {
			if !wholePipeline && !slices.ContainsFunc(cpuify.Passes(), func(p cpuify.PassInfo) bool { return p.Name == name }) {
				return usagef("unknown pass %q; `gpu2cpu opt --list` names them", name)
			}
		}
		if len(args) != 1 {
			return usagef("name one file")
		}
		options, err := build.resolve()
		if err != nil {
			return err
		}
		b := &driver.Build{Options: options, Log: os.Stderr}
		if b.Plan, err = planOneOutput(args[0], output, "the output", driver.ModuleText); err != nil {
			return err
		}
		m, err := b.Load(c.Context(), args[0])
		if err != nil {
			return err
		}
		if wholePipeline {
			err = b.Cpuify(m, nil)
		} else {
			err = b.RunPasses(m, *passes)
		}
		if err != nil {
			return err
		}
		text := []byte(m.String())
		if *llvm {
			if slices.ContainsFunc(m.Funcs, func(f *parallel.Func) bool { return f.Kernel != nil && f.Kernel.Method == "" }) {
				return usagef("--emit-llvm needs kernels that have been through the pipeline; add --passes=all")
			}
			if text, err = b.Emit(m, "", emit.DefaultEntries(m)); err != nil {
				return err
			}
		}
		return writeOutput(output, text)
	}
	return c
}

func listPasses() {
	show := func(title string, passes []cpuify.PassInfo) {
		fmt.Println(title)
		for _, pass := range passes {
			fmt.Printf("  %-20s %s\n", pass.Name, pass.Summary)
		}
	}
	show("Passes, in the order of the pipeline:", cpuify.Passes())
	show("\nOptimisations that --disable can leave out:", cpuify.Optimisations())
}
