package driver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/cpuify"
	"gpu2cpu/emit"
	"gpu2cpu/frontend"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/sanitize"
	"gpu2cpu/parallel"
)

// Imported is the device code of a source file, before any rewrite.
type Imported struct {
	Module *parallel.Module
	// Dependencies lists the source and the headers that it includes.
	Dependencies []string
	warnings     string
}

// Import runs clang's device pass on a CUDA source and reads the result.
func (b *Build) Import(ctx context.Context, source string) (*Imported, error) {
	if err := CheckSource(source); err != nil {
		return nil, err
	}
	imported, err := b.importDevice(ctx, source)
	if err != nil {
		return nil, err
	}
	b.log(mergeWarnings(imported.warnings))
	return imported, nil
}

func (b *Build) importDevice(ctx context.Context, source string) (*Imported, error) {
	includeDir, err := b.IncludeDir(ctx)
	if err != nil {
		return nil, err
	}
	cfg := b.config(includeDir, b.Preprocessor)
	if cfg.DevicePCH, err = b.precompiled(ctx, b.devicePass); err != nil {
		return nil, err
	}
	var imported Imported
	run := func(main string, extra ...string) error {
		inputs, err := b.parseCUDA(func(flags []string) error {
			flags = slices.Concat(b.deviceMacros(), flags, extra)
			return b.Guard("the frontend", source, func() (err error) {
				imported.Module, imported.warnings, err = frontend.Device(ctx, cfg, Operand(main), flags...)
				return err
			})
		})
		if err == nil {
			inputs = slices.DeleteFunc(inputs, func(path string) bool { return path == main })
			imported.Dependencies, err = b.dependencies(ctx, source, inputs)
		}
		return err
	}
	if len(b.Instantiate) == 0 {
		return &imported, run(source)
	}
	return &imported, withScratch(func(dir string) error {
		main := filepath.Join(dir, "instantiate.cu")
		if err := os.WriteFile(main, instantiations(b.Instantiate), 0o666); err != nil {
			return err
		}
		return run(main, "--include="+source)
	})
}

// instantiations returns C++ that takes the address of each kernel, which needs no knowledge of its parameters.
func instantiations(kernels []string) []byte {
	var text []byte
	for i, kernel := range kernels {
		text = fmt.Appendf(text, "#line 1 \"--instantiate\"\nauto __gpu2cpu_instance_%d = &%s;\n", i, kernel)
	}
	return text
}

// Cpuify takes m through the pipeline. launches holds what host code shows about block shapes, and may be nil.
func (b *Build) Cpuify(m *parallel.Module, launches map[string]parallel.Launches) error {
	b.printAfter(ImportStage, "", m)
	if b.AfterPass != nil {
		for _, f := range m.Funcs {
			b.AfterPass(ImportStage, f)
		}
	}
	if b.Kernels.Sanitize {
		return b.instrument(m)
	}
	return b.Guard("cpuify", moduleName(m), func() error { return cpuify.Run(m, b.pipelineOptions(m, launches)) })
}

// instrument stands in for the pipeline under --sanitize. Nothing simplifies the code first, which could drop a bug.
func (b *Build) instrument(m *parallel.Module) error {
	if err := b.RunPasses(m, []string{"check-spaces", "rotate-while", "mark-polling"}); err != nil {
		return err
	}
	return b.Guard("the sanitizer", moduleName(m), func() error {
		sanitize.Instrument(m)
		if Verifying() {
			return parallel.Verify(m)
		}
		return nil
	})
}

// RunPasses runs the named passes on m.
func (b *Build) RunPasses(m *parallel.Module, names []string) error {
	return b.Guard("cpuify", moduleName(m), func() error { return cpuify.RunPasses(m, names, b.pipelineOptions(m, nil)) })
}

func (b *Build) pipelineOptions(m *parallel.Module, launches map[string]parallel.Launches) cpuify.Options {
	shown := map[string]bool{} // the versions of a kernel, and the instances of a template, repeat each other's remarks
	opts := cpuify.Options{
		Method:       b.Kernels.Method,
		Machine:      b.Machine,
		Lanes:        b.Kernels.Lanes,
		Launches:     b.withLikelyBlock(m, launches),
		StrictSpaces: b.Kernels.StrictSpaces,
		FastMath:     b.FastMath,
		Disabled:     b.Kernels.Disabled,
		Verify:       Verifying(),
		Remark: func(r diag.Remark) {
			if b.Remark != nil {
				b.Remark(r)
			}
			if line := r.String(); (b.Kernels.Remarks || r.Topic == diag.Fallback) && !shown[line] {
				shown[line] = true
				b.log(line + "\n")
			}
		},
	}
	if len(b.Kernels.PrintAfter) > 0 || b.AfterPass != nil {
		opts.AfterPass = func(pass string, m *parallel.Module, f *parallel.Func) {
			if b.AfterPass != nil {
				b.AfterPass(pass, f)
			}
			b.printAfter(pass, " on @"+f.Name, &parallel.Module{Globals: m.Globals, Funcs: []*parallel.Func{f}})
		}
	}
	return opts
}

// Verifying reports whether GPU2CPU_VERIFY asks for the IR to be checked after every pass.
func Verifying() bool { return !slices.Contains([]string{"", "0"}, os.Getenv("GPU2CPU_VERIFY")) }

func (b *Build) withLikelyBlock(m *parallel.Module, launches map[string]parallel.Launches) map[string]parallel.Launches {
	if b.Kernels.Block == [3]int{} {
		return launches
	}
	all := map[string]parallel.Launches{}
	maps.Copy(all, launches)
	for _, f := range m.Funcs {
		if f.Kernel != nil && len(all[f.Kernel.Symbol].Shapes) == 0 {
			all[f.Kernel.Symbol] = parallel.Launches{Shapes: [][3]int{b.Kernels.Block}, Others: true}
		}
	}
	return all
}

func (b *Build) printAfter(stage, subject string, m *parallel.Module) {
	if slices.Contains(b.Kernels.PrintAfter, stage) || slices.Contains(b.Kernels.PrintAfter, AllStages) {
		b.log("// after " + stage + subject + "\n" + m.String() + "\n")
	}
}

// Emit returns the LLVM text of a module that has been through Cpuify. id tells it from the other modules of a
// program (see ModuleID), and entries lists the C functions that it exports.
func (b *Build) Emit(m *parallel.Module, id string, entries []emit.Entry) (text []byte, err error) {
	err = b.guard(emitStage, moduleName(m), m, func() (err error) {
		text, err = emit.Module(m, emit.Options{Machine: b.Machine, ID: id, DebugInfo: b.Kernels.LineInfo, Entries: entries})
		return err
	})
	return text, err
}

// Assemble turns the text that Emit returned into an object file.
func (b *Build) Assemble(ctx context.Context, text []byte, output string) error {
	return b.Guard(assembleStage, output, func() error {
		err := b.codeGen(ctx, text, output, append(emit.CompileArgs(b.Machine), hugeFunctionArgs(text)...))
		// Clang's other failures, such as a full disk, do not mention the input.
		if failure, ok := errors.AsType[*clang.Error](err); ok && (failure.Crashed || blamesInput(failure.Output)) {
			return &diag.Internal{Stage: assembleStage, Kernel: "the device code", Cause: failure.Error(), Input: string(text)}
		}
		return err
	})
}

// hugeFunctionArgs keeps LLVM from hoisting the thousands of constants of a huge kernel out of its loops. They would
// only be spilled, after a register allocation that takes quadratic time.
func hugeFunctionArgs(text []byte) []string {
	const hugeBytes = 2 << 20
	for function := range bytes.SplitSeq(text, []byte("\ndefine ")) {
		if body, _, _ := bytes.Cut(function, []byte("\n}")); len(body) > hugeBytes {
			return []string{"-mllvm", "-disable-machine-licm"}
		}
	}
	return nil
}

func blamesInput(output string) bool {
	return strings.Contains(output, "<stdin>") || strings.Contains(output, "invalid LLVM IR") ||
		strings.Contains(output, "error in backend")
}

// ModuleID returns an id that depends on nothing but the given texts.
func ModuleID(texts ...[]byte) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintln(hash, len(text))
		hash.Write(text)
	}
	return hex.EncodeToString(hash.Sum(nil))[:len(placeholderID)]
}

func moduleName(m *parallel.Module) string {
	for _, f := range m.Funcs {
		if f.Kernel != nil && f.Pos.File != "" {
			return f.Pos.File
		}
	}
	return "the module"
}
