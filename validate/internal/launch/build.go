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
	"gpu2cpu/parallel"
)

//go:embed harness/harness.c
var harness string

// Build writes a program that can run any kernel of a module which has been through cpuify.
func Build(ctx context.Context, b *driver.Build, m *parallel.Module, output string) error {
	noEntries := []emit.Entry{} // it launches by name
	text, err := b.Emit(m, "", noEntries)
	if err != nil {
		return err
	}
	return withSource("harness.c", "#define HARNESS_MODULE "+emit.ModuleSymbol(m, noEntries)+"\n"+harness, func(main string) error {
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
	text := fmt.Sprintf(onGPU, source, harness,
		choose("launch_on_gpu((const void*)%s, grid, block, shared_bytes, args)", kernels), choose("address_on_gpu(%s)", variables))
	return withSource("harness.cu", text, func(main string) error {
		_, _, err := clang.RunTool(ctx, nvcc, nil, append(flags[:len(flags):len(flags)], main, "-o", output)...)
		return err
	})
}

// onGPU adds to a source the harness, and the two functions that only C++ which sees the source can define.
const onGPU = `#define main gpu2cpu_users_main
#include "%s"
#undef main
%s
static int harness_launch(const char* symbol, const unsigned* grid, const unsigned* block, size_t shared_bytes, void** args) {
%s  return -1;
}
static char* harness_variable(const char* symbol) {
%s  return NULL;
}
`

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
