// Command goapi uses gpu2cpu as a Go library. It turns the kernels of a CUDA file into a shared library and a header,
// and validates them against the case file beside the source:
//
//	go run . ../../kernels/library/sort.cu /tmp
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/validate"
)

var (
	target = flag.String("target", "", "x86_64 or aarch64 (default: this machine)")
	cpu    = flag.String("cpu", "", "such as x86-64-v3 (default: this CPU)")
)

func main() {
	if flag.Parse(); flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: goapi [-target NAME] [-cpu NAME] SOURCE.cu FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1)); err != nil {
		fmt.Fprintln(os.Stderr, driver.Describe(err))
		os.Exit(1)
	}
}

func run(ctx context.Context, source, folder string) error {
	var options driver.Options
	if err := options.SetTarget(*target, *cpu); err != nil {
		return err
	}
	tools, err := driver.Open(os.Stderr)
	if err != nil {
		return err
	}
	defer tools.Close()
	build, err := tools.NewBuild(options)
	if err != nil {
		return err
	}
	if err := translate(ctx, build, source, folder); err != nil {
		return err
	}

	report, err := validate.Run(ctx, []string{source}, validate.Options{Tools: tools, Build: options})
	if err != nil {
		return err
	}
	for _, result := range report.Results {
		fmt.Println(result.String())
	}
	if fmt.Println(report.Summary()); !report.OK() {
		return errors.New("a kernel is wrong")
	}
	return nil
}

// translate writes NAME.h, NAME.o and NAME.so for NAME.cu.
func translate(ctx context.Context, build *driver.Build, source, folder string) error {
	module, err := build.Load(ctx, source)
	if err != nil {
		return err
	}
	if err := build.Cpuify(module, nil); err != nil {
		return err
	}
	entries := emit.DefaultEntries(module)
	llvm, err := build.Emit(module, "", entries)
	if err != nil {
		return err
	}

	name := strings.TrimSuffix(filepath.Base(source), ".cu")
	stem := filepath.Join(folder, name)
	if err := os.WriteFile(stem+".h", emit.Header(module, entries, name), 0o666); err != nil {
		return err
	}
	if err := build.Assemble(ctx, llvm, stem+".o"); err != nil {
		return err
	}
	return build.Link(ctx, driver.Link{Output: stem + ".so", Inputs: []string{stem + ".o"}, Shared: true})
}
