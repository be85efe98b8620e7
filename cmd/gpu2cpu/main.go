// Command gpu2cpu compiles CUDA for CPUs. This package holds its flags and output; internal/driver does the work.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"gpu2cpu/driver"
)

// commands returns every command, in the order of the help. Each has a file of its own.
func commands() []command {
	return []command{
		runCommand(),
		ccCommand(),
		translateCommand(),
		validateCommand(),
		toolkitCommand(),
		explainCommand(),
		optCommand(),
		doctorCommand(),
		cacheCommand(),
		completionCommand(),
		helpCommand(),
	}
}

type command struct {
	name     string
	operands string // as the usage line shows them
	summary  string
	details  string
	examples []string
	// define declares the command's flags and returns its work, which runs once they are parsed.
	define func(flags *pflag.FlagSet) action
	// ownSyntax gives the action its arguments unparsed.
	ownSyntax bool
}

type action func(ctx context.Context, args []string) error

// usageError is a command line that makes no sense. It gives exit status 2, and any other error gives 1.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that has been explained already.
var errReported = errors.New("failed")

func main() {
	debug.SetGCPercent(300) // the heap is small and short-lived
	args := os.Args[1:]
	if filepath.Base(os.Args[0]) == "nvcc" {
		args = append([]string{"cc"}, args...)
	}
	ctx, dieIfSignalled := catchSignals()
	var options driver.Options
	err := options.Guard("the driver", "this command", func() error { return dispatch(ctx, args) })
	dieIfSignalled()
	os.Exit(report(err, args))
}

func dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		printOverview(os.Stderr)
		return usageError{errReported}
	case args[0] == "-h" || args[0] == "--help":
		args = append([]string{"help"}, args[1:]...)
	case args[0] == "--version" || args[0] == "version":
		fmt.Println("gpu2cpu", ownVersion())
		return nil
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	flags, act := c.flags()
	if c.ownSyntax {
		err = act(ctx, args[1:])
	} else if err = parse(flags, args[1:]); err == nil {
		err = act(ctx, flags.Args())
	}
	if usage, ok := errors.AsType[usageError](err); ok && errors.Is(usage.error, pflag.ErrHelp) {
		c.printHelp(os.Stdout)
		return nil
	}
	return err
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	return flags, c.define(flags)
}

// parse also catches nvcc's habit of one dash, with which -lanes=8 would name a library.
func parse(flags *pflag.FlagSet, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		if name, dashed := strings.CutPrefix(name, "-"); dashed && flags.Lookup(name) != nil {
			return usagef("write -%s, with two dashes; only `gpu2cpu cc` takes nvcc's spelling", arg)
		}
	}
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		path := "-" + unknown.GetSpecifiedShortnames()
		if _, err := os.Stat(path); err == nil && path != "-" {
			return usagef("%s looks like a flag; to name the file, write ./%[1]s", path)
		}
	}
	if err != nil {
		return usageError{err}
	}
	return nil
}

// report explains err and returns the exit status.
func report(err error, args []string) int {
	usage, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case isUsage:
		if !errors.Is(usage.error, errReported) {
			topic := ""
			if _, err := findCommand(args[0]); err == nil && args[0] != "help" {
				topic = " " + args[0]
			}
			fmt.Fprintf(os.Stderr, "gpu2cpu: error: %v\nRun `gpu2cpu help%s` for usage.\n", usage, topic)
		}
		return 2
	case !errors.Is(err, errReported):
		fmt.Fprintln(os.Stderr, driver.Describe(err))
	}
	return 1
}

// version is set by the linker in a release.
var version string

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
