package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"gpu2cpu/driver"
)

func helpCommand() command {
	return command{
		name:     "help",
		operands: "[COMMAND]",
		summary:  "show a command's flags and examples",
		examples: []string{"gpu2cpu help translate"},
		define: func(*pflag.FlagSet) action {
			return func(_ context.Context, args []string) error {
				if len(args) == 0 {
					printOverview(os.Stdout)
					return nil
				}
				c, err := findCommand(args[0])
				if err == nil {
					c.printHelp(os.Stdout)
				}
				return err
			}
		},
	}
}

func findCommand(name string) (command, error) {
	var names []string
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	if driver.LanguageOf(name) != "" {
		return command{}, usagef("%s is not a command; to run it: gpu2cpu run %[1]s", name)
	}
	return command{}, usagef("unknown command %q; the commands are %s", name, strings.Join(names, ", "))
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "gpu2cpu compiles CUDA for CPUs.\n\nUsage: gpu2cpu COMMAND [flags] ...\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-11s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, `
Examples:
  gpu2cpu run saxpy.cu
  gpu2cpu cc -O3 main.cu util.cpp -o app
  gpu2cpu translate kernels -o out

Environment:
  GPU2CPU_THREADS    how many workers a built program uses (default: the cores that it may use)
  GPU2CPU_CLANG      the clang to use, version 19 or later
  GPU2CPU_CACHE      the folder of the build cache (default: ~/.cache/gpu2cpu)
  GPU2CPU_CACHE_MB   the size that the cache stays near (default: 2048)
  GPU2CPU_VERIFY=1   check the IR after every pass
`)
}

func (c command) printHelp(w io.Writer) {
	fmt.Fprintf(w, "Usage: gpu2cpu %s\n\n%s%s.\n", strings.TrimSpace(c.name+" "+c.operands), strings.ToUpper(c.summary[:1]), c.summary[1:])
	if c.details != "" {
		fmt.Fprintf(w, "\n%s\n", c.details)
	}
	if flags, _ := c.flags(); flags.HasFlags() {
		fmt.Fprint(w, "\nFlags:\n")
		flags.VisitAll(func(f *pflag.Flag) { printFlag(w, f) })
	}
	fmt.Fprintf(w, "\nExamples:\n  %s\n", strings.Join(c.examples, "\n  "))
}

func printFlag(w io.Writer, f *pflag.Flag) {
	short, long := "", "--"+f.Name
	if f.Shorthand != "" {
		short = "-" + f.Shorthand + ","
	}
	value, usage := pflag.UnquoteUsage(f)
	if f.NoOptDefVal == "" {
		long += " " + value
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
		usage += " (default " + f.DefValue + ")"
	}
	fmt.Fprintf(w, "  %-3s %-24s %s\n", short, long, usage)
}
