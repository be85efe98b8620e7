package target

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"gpu2cpu/internal/clang"
)

// cpus holds what --cpu may name, besides "native".
var cpus = map[string]Machine{
	"x86-64":         {Arch: X86, Level: 1},
	"x86-64-v2":      {Arch: X86, Level: 2},
	"x86-64-v3":      {Arch: X86, Level: 3},
	"x86-64-v4":      {Arch: X86, Level: 4},
	"x86-64-v4-vbmi": {Arch: X86, Level: 5},
	"haswell":        {Arch: X86, Level: 3, Tune: "haswell"},
	"skylake":        {Arch: X86, Level: 3, Tune: "skylake"},
	"alderlake":      {Arch: X86, Level: 3, Tune: "alderlake"},
	"znver2":         {Arch: X86, Level: 3, Tune: "znver2"},
	"znver3":         {Arch: X86, Level: 3, Tune: "znver3"},
	"skylake-avx512": {Arch: X86, Level: 4, Tune: "skylake-avx512"},
	"icelake-server": {Arch: X86, Level: 5, Tune: "icelake-server"},
	"sapphirerapids": {Arch: X86, Level: 5, Tune: "sapphirerapids"},
	"znver4":         {Arch: X86, Level: 5, Tune: "znver4"},
	"armv8-a":        {Arch: ARM64},
	"cortex-a72":     {Arch: ARM64, Tune: "cortex-a72"},
	"cortex-a76":     {Arch: ARM64, Tune: "cortex-a76"},
	"neoverse-n1":    {Arch: ARM64, Tune: "neoverse-n1"},
	"neoverse-n2":    {Arch: ARM64, Tune: "neoverse-n2"},
	"neoverse-v1":    {Arch: ARM64, Tune: "neoverse-v1"},
	"neoverse-v2":    {Arch: ARM64, Tune: "neoverse-v2"},
}

var baseline = map[Arch]string{X86: "x86-64", ARM64: "armv8-a"}

// CPUs lists the names that Select accepts.
func CPUs() []string { return append([]string{"native"}, slices.Sorted(maps.Keys(cpus))...) }

// Host returns the machine that this process runs on.
func Host() Machine {
	m := Machine{Arch: hostArch()}
	if m.Arch == X86 {
		m.Level = hostLevel()
	}
	m.SLEEF = m.hasSLEEF()
	return m
}

// Select returns the machine that --target and --cpu describe. Either may be empty: the default target is the host,
// and the default CPU is the host's, or the baseline of another target.
func Select(triple, name string) (Machine, error) {
	arch, err := parseTriple(triple)
	if err != nil {
		return Machine{}, err
	}
	if arch == hostArch() && (name == "" || name == "native") {
		return Host(), nil
	}
	if name == "" {
		name = baseline[arch]
	}
	m, known := cpus[name]
	switch {
	case !known && name != "native":
		return Machine{}, fmt.Errorf("unknown CPU %q; the choices are %s", name, strings.Join(CPUs(), ", "))
	case m.Arch != arch:
		return Machine{}, fmt.Errorf("--cpu=%s is not a CPU of the target %s", name, Machine{Arch: arch}.Triple())
	}
	m.SLEEF = m.hasSLEEF()
	return m, nil
}

func parseTriple(triple string) (Arch, error) {
	if triple == "" || triple == "host" {
		return hostArch(), nil
	}
	arch, system, _ := strings.Cut(triple, "-")
	if slices.Contains([]string{"", "linux", "linux-gnu", "pc-linux-gnu", "unknown-linux-gnu"}, system) {
		switch arch {
		case "x86_64", "amd64":
			return X86, nil
		case "aarch64", "arm64":
			return ARM64, nil
		}
	}
	return "", fmt.Errorf("unknown target %q; the choices are x86_64-linux-gnu and aarch64-linux-gnu", triple)
}

// CPU returns the name that Select knows m by.
func (m Machine) CPU() string {
	m.SLEEF = false
	for name, known := range cpus {
		if known == m {
			return name
		}
	}
	return baseline[m.Arch]
}

// Cross reports whether m has another instruction set than the host.
func (m Machine) Cross() bool { return m.Arch != hostArch() }

func hostArch() Arch {
	if runtime.GOARCH == "arm64" {
		return ARM64
	}
	return X86
}

func hostLevel() int {
	const movbe, f16c, lahf, lzcnt = 1 << 22, 1 << 29, 1 << 0, 1 << 5
	x, basic, extended := cpu.X86, featureWord(1), featureWord(0x80000001)
	switch {
	case !x.HasSSE3 || !x.HasSSSE3 || !x.HasSSE41 || !x.HasSSE42 || !x.HasPOPCNT || !x.HasCX16 || extended&lahf == 0:
		return 1
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2, basic&movbe == 0, basic&f16c == 0, extended&lzcnt == 0:
		return 2
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL:
		return 3
	case !x.HasAVX512VBMI || !x.HasAVX512VBMI2 || !x.HasAVX512VPOPCNTDQ || !x.HasAVX512BITALG || !x.HasAVX512VNNI:
		return 4
	}
	return 5
}

// LibraryDirs returns the system's folders of libraries for m, or that of clang's environment.
func (m Machine) LibraryDirs() []string {
	if environment := clang.Environment(); environment != "" && !m.Cross() {
		return []string{filepath.Join(environment, "lib")}
	}
	dirs := []string{"/usr/lib/" + m.Triple(), "/usr/" + m.Triple() + "/lib"}
	if !m.Cross() {
		dirs = append(dirs, "/usr/local/lib", "/usr/lib64", "/usr/lib")
	}
	return dirs
}

func (m Machine) hasSLEEF() bool {
	return slices.ContainsFunc(m.LibraryDirs(), func(dir string) bool {
		return exists(filepath.Join(dir, "libsleef.so")) || exists(filepath.Join(dir, "libsleef.a"))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
