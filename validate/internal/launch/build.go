package launch

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

//go:embed harness/harness.c
var harness string

// Build writes a program that can run any kernel of a module which has been through cpuify.
func Build(ctx context.Context, b *driver.Build, m *parallel.Module, output string) error {
	var entries []emit.Entry
	var declarations, calls strings.Builder
	for i, f := range m.Funcs {
		if f.Kernel == nil || Find(m, f.Kernel.Symbol) != f {
			continue
		}
		name := fmt.Sprint("gpu2cpu_harness_", i)
		entries = append(entries, emit.Entry{Kernel: f.Kernel.Symbol, Name: name})
		params, args := cSignature(f)
		fmt.Fprintf(&declarations, "int %s_launch(const unsigned*, const unsigned*, size_t%s);\n", name, params)
		fmt.Fprintf(&calls, "  if (!strcmp(symbol, %s)) return %s_launch(grid, block, shared_bytes%s);\n",
			cString(f.Kernel.Symbol), name, args)
	}
	text, err := b.Emit(m, driver.ModuleID([]byte(declarations.String())), entries)
	if err != nil {
		return err
	}
	return withSource("harness.c", harness+declarations.String()+bindings(calls.String(), ""), func(main string) error {
		object := filepath.Join(filepath.Dir(main), "kernels.o")
		if err := b.Assemble(ctx, text, object); err != nil {
			return err
		}
		return b.Link(ctx, driver.Link{Output: output, Inputs: []string{main, object}})
	})
}

// Named is a kernel or a variable, with the C++ that stands for it.
type Named struct{ Symbol, Spelling string }

// BuildWithNVCC writes a program that runs some kernels of a source on a GPU.
func BuildWithNVCC(ctx context.Context, nvcc string, flags []string, source string, kernels, variables []Named, output string) error {
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	if strings.ContainsAny(source, "\"\n") {
		return fmt.Errorf("nvcc cannot include %q", source)
	}
	choose := func(format string, choices []Named) string {
		var text strings.Builder
		for _, choice := range choices {
			fmt.Fprintf(&text, "  if (!strcmp(symbol, %s)) return "+format+";\n", cString(choice.Symbol), choice.Spelling)
		}
		return text.String()
	}
	text := "#define main gpu2cpu_users_main\n#include \"" + source + "\"\n#undef main\n" + harness + bindings(
		choose("launch_on_gpu((const void*)%s, grid, block, shared_bytes, args)", kernels), choose("address_on_gpu(%s)", variables))
	return withSource("harness.cu", text, func(main string) error {
		_, _, err := clang.RunTool(ctx, nvcc, nil, append(flags[:len(flags):len(flags)], main, "-o", output)...)
		return err
	})
}

// bindings defines the two functions that harness.c leaves open.
func bindings(launch, variable string) string {
	return "static int harness_launch(const char* symbol, const unsigned* grid, const unsigned* block, " +
		"size_t shared_bytes, void** args) {\n" + launch + "  return -1;\n}\n" +
		"static char* harness_variable(const char* symbol) {\n" + variable + "  return NULL;\n}\n"
}

// cSignature returns the types of the kernel's parameters in its C entry, and expressions that fetch them.
func cSignature(f *parallel.Func) (params, args string) {
	for i, arg := range f.Body.Args() {
		name := signature.CType(arg.Type)
		if IsStruct(f.Params[i]) || arg.Type.IsVector() {
			params, args = params+", void*", fmt.Sprintf("%s, args[%d]", args, i)
		} else {
			params, args = params+", "+name, fmt.Sprintf("%s, *(%s*)args[%d]", args, name, i)
		}
	}
	return params, args
}

func cString(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	return `"` + escaped.String() + `"`
}

func withSource(name, text string, use func(path string) error) error {
	dir, err := os.MkdirTemp("", "gpu2cpu-harness-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return err
	}
	return use(path)
}
