package driver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/internal/shell"
)

// placeholderID stands for the module's id in the host code until the id, which is a hash of that code too, is known.
const placeholderID = "gpu2cpu.module.id.comes.here.now"

// hostCode is the result of clang's host pass over a CUDA source.
//
// The pass stops at LLVM text, where launches can be read, and a second run of clang only generates machine code.
// Launch shapes are constants only in optimised code. So for -O0 the text is what the optimiser would have been
// given: machine code is made from it as it is, and an optimised copy is read and thrown away.
type hostCode struct {
	frontend.Host
	text     []byte
	inputs   []string
	warnings string
}

func (o *HostOptions) optimised() bool { return o.Optimise != "" && o.Optimise != "0" }

var noLLVMPasses = []string{"-Xclang", "-disable-llvm-passes"}

func (b *Build) hostPass(cfg frontend.Config) []string {
	args := cfg.HostArgs()
	if b.Kernels.Sanitize {
		args = append(args, "-gline-tables-only", "-fdebug-compilation-dir=.")
	}
	args = append(args, b.clangHostFlags()...)
	if b.Host.optimised() {
		return append(args, "-O"+b.Host.Optimise)
	}
	return slices.Concat(args, []string{"-O1", "-U__OPTIMIZE__", "-fno-omit-frame-pointer"}, noLLVMPasses)
}

// gccOnly lists the prefixes of flags that clang lacks, or that would keep it from writing an ordinary object. None
// changes what a program means.
var gccOnly = []string{
	"-flto", "-fno-fat-lto", "-ffat-lto", "-fuse-linker-plugin", "-ftree-", "-fno-tree-", "-fipa-", "-fno-ipa-", "-floop-",
	"-fgraphite", "-fopt-info", "-fvect-cost-model", "-fsched", "-fno-sched", "-fno-gnu-unique", "-fmax-errors",
	"-fno-var-tracking", "-fvar-tracking", "-fno-aggressive-loop", "-fconcepts", "-fno-lifetime-dse", "-fpredictive-",
}

func (b *Build) clangHostFlags() []string {
	flags := slices.DeleteFunc(slices.Clone(b.Host.Flags), func(flag string) bool {
		return slices.ContainsFunc(gccOnly, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
	})
	if b.Host.Debug {
		flags = append(flags, "-g")
	}
	return append(flags, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Qunused-arguments")
}

func (b *Build) runHostPass(ctx context.Context, source string, extra ...string) (*hostCode, error) {
	args, err := b.passArgs(ctx, b.hostPass)
	if err != nil {
		return nil, err
	}
	files, err := b.unpacked(ctx)
	if err != nil {
		return nil, err
	}
	var host hostCode
	host.inputs, err = b.parseWithClang(ctx, source, func(flags []string) error {
		args := slices.Concat(args, flags, extra, []string{
			"-Xclang", "-fcuda-include-gpubinary", "-Xclang", files.Path(placeholderFile),
			"-S", "-emit-llvm", shell.Operand(source), "-o", "-",
		})
		text, warnings, err := b.runClang(ctx, nil, args...)
		if err == nil && frontend.MayLackThunks(text) {
			text, err = b.withThunks(ctx, args)
		}
		host.text, host.warnings = text, string(warnings)
		return err
	})
	if err != nil {
		return nil, err
	}

	readable := host.text
	if b.Kernels.Sanitize {
		host.text = markHostCalls(host.text, files.Path("include"))
	}
	if !b.Host.optimised() && bytes.Contains(readable, []byte("@__cudaPushCallConfiguration")) {
		readable, _, err = b.runClang(ctx, readable,
			"--target="+b.Machine.Triple(), "-w", "-O1", "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-")
		if err != nil {
			return nil, err
		}
	}
	return &host, b.Guard("the scan of host code", source, func() (err error) {
		host.Host, err = frontend.ScanHost(readable)
		return err
	})
}

// withThunks runs the host pass again in two steps, to mend its virtual tables before the optimiser reads them.
func (b *Build) withThunks(ctx context.Context, args []string) ([]byte, error) {
	text, _, err := b.runClang(ctx, nil, slices.Concat(args, noLLVMPasses)...)
	if err != nil {
		return nil, err
	}
	if text, err = frontend.RestoreThunks(text); err != nil || !b.Host.optimised() {
		return text, err
	}
	text, _, err = b.runClang(ctx, text, append(b.clangHostFlags(),
		"--target="+b.Machine.Triple(), "-w", "-O"+b.Host.Optimise, "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-")...)
	return text, err
}

// assembleHost writes the object of host code, which registers with the module that has the given id.
func (b *Build) assembleHost(ctx context.Context, text []byte, id, output string) error {
	args := append(b.clangHostFlags(), "--target="+b.Machine.Triple(), "-w", "-O"+cmp.Or(b.Host.Optimise, "0"))
	if b.Host.optimised() {
		args = append(args, noLLVMPasses...)
	}
	text = bytes.ReplaceAll(text, []byte(placeholderID), []byte(id))
	if b.usesOpenMP() {
		text = bindToLibOMP(text)
	}
	return b.codeGen(ctx, text, output, args)
}

var openMPFunction = lazy.Regexp(`(?m)^declare [^@\n]*@(omp_\w+)\(`)

// bindToLibOMP ties calls of the OpenMP API to the symbol version that only LLVM's runtime has. That runtime starts
// the threads of clang's code, so gcc's, which g++ links too, would answer omp_get_thread_num with 0 in all of them.
func bindToLibOMP(text []byte) []byte {
	for _, match := range openMPFunction().FindAllSubmatch(text, -1) {
		text = append(text, moduleAsm(fmt.Sprintf(".symver %s, %[1]s@VERSION", match[1]))...)
	}
	return text
}

var llvmString = strings.NewReplacer(`\`, `\5C`, `"`, `\22`)

func moduleAsm(assembly string) string { return `module asm "` + llvmString.Replace(assembly) + "\"\n" }

func (b *Build) codeGen(ctx context.Context, text []byte, output string, args []string) error {
	object, _, err := b.runClang(ctx, text, slices.Concat(args, []string{"-c", "-x", "ir", "-", "-o", "-"})...)
	if err != nil {
		return err
	}
	return outfile.Write(output, object)
}
