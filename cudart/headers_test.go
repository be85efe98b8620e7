package cudart_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gpu2cpu/internal/clang"
)

var cudaFlags = []string{
	"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "--cuda-gpu-arch=sm_80",
	"-Wno-unknown-cuda-version", "-I", "include", "-include", "include/cuda_runtime.h",
}

// publicHeaders returns the names by which programs include the headers.
func publicHeaders(t *testing.T) []string {
	t.Helper()
	top, _ := filepath.Glob("include/*.h")
	nested, _ := filepath.Glob("include/*/*.h")
	var names []string
	for _, path := range append(top, nested...) {
		if name := strings.TrimPrefix(path, "include/"); !strings.HasPrefix(name, "gpu2cpu/") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		t.Fatal("found no headers")
	}
	return names
}

func includeAll(headers ...string) string {
	return "#include <" + strings.Join(headers, ">\n#include <") + ">\n"
}

// output runs a command, which must succeed, with the given standard input.
func output(t *testing.T, input string, line ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(line, " "), err, stdout, &stderr)
	}
	return string(stdout)
}

func clangPath(t *testing.T) string {
	t.Helper()
	compiler, err := clang.Find()
	if err != nil {
		t.Fatal(err)
	}
	return compiler.Path
}

func TestHeadersCompile(t *testing.T) {
	headers, cuda := publicHeaders(t), append([]string{clangPath(t)}, cudaFlags...)
	program := includeAll(headers...) + includeAll(`testdata/headers/overloads.cu`)
	for name, flags := range map[string][]string{
		"device c++11":   {"--cuda-device-only", "-std=c++11"},
		"device aarch64": {"--cuda-device-only", "-std=c++20", "--target=aarch64-linux-gnu", "-D__USE_FAST_MATH__"},
		"host c++20":     {"--cuda-host-only", "-std=c++20"},
		"host aarch64":   {"--cuda-host-only", "-std=c++14", "--target=aarch64-linux-gnu"},
	} {
		t.Run(name, func(t *testing.T) {
			output(t, program, slices.Concat(cuda, flags, []string{"-I.", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-"})...)
		})
	}
	for name, line := range map[string][]string{"c": {"gcc", "-xc", "-std=c99"}, "c++": {"g++", "-xc++", "-std=c++11"}} {
		t.Run("plain "+name, func(t *testing.T) {
			output(t, includeAll(headers...), append(line, "-Iinclude", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-")...)
		})
	}
}

// TestMathNatively runs the device's own math routines as host code, where millions of arguments are cheap.
func TestMathNatively(t *testing.T) {
	for _, c := range []struct{ name, source, define, argument string }{
		{"fused", "elementary.cpp", "-DFUSED=1", "1999"},
		{"unfused", "elementary.cpp", "-DFUSED=0", "1999"},
		{"rounding", "rounding.cpp", "-DNDEBUG", "300000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "check")
			output(t, "", clangPath(t), "--driver-mode=g++", "-std=c++17", "-O2", "-ffp-contract=off", "-Wall", "-Werror",
				"-Wno-ignored-attributes", "-Iinclude", c.define, filepath.Join("testdata/headers", c.source), "-o", program)
			output(t, "", program, c.argument)
		})
	}
}
