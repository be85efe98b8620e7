// Package doctor finds out what gpu2cpu needs from this machine and how to install what is missing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/internal/cache"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/target"
)

// Finding is the state of one piece.
type Finding struct {
	Name     string
	Purpose  string
	Required bool
	Found    string
	// Problem is nil if the piece works. Otherwise Remedy is the command that should mend it.
	Problem error
	Remedy  string
}

// packages names a piece for apt, dnf and pacman.
type packages struct{ apt, dnf, pacman string }

// Examine looks for every piece.
func Examine(ctx context.Context) []Finding {
	host := target.Host()
	compiler, clangProblem := clang.Find()
	major := clang.Oldest
	if compiler != nil {
		major = compiler.Major
	}
	compiles := func(header string) error {
		if compiler == nil {
			return errors.New("it cannot be checked without clang")
		}
		if _, _, err := compiler.Run(ctx, []byte("#include <"+header+">\n"), "-fsyntax-only", "-x", "c++", "-"); err != nil {
			return fmt.Errorf("clang cannot include <%s>", header)
		}
		return nil
	}
	other, _ := target.Select("aarch64", "")
	crossGCC := packages{"g++-aarch64-linux-gnu", "gcc-c++-aarch64-linux-gnu", "aarch64-linux-gnu-gcc"}
	if !other.Cross() {
		other, _ = target.Select("x86_64", "")
		crossGCC = packages{"g++-x86-64-linux-gnu", "gcc-c++-x86_64-linux-gnu", "x86_64-linux-gnu-gcc"}
	}

	var findings []Finding
	look := func(name, purpose string, required bool, from packages, find func() (string, error)) {
		f := Finding{Name: name, Purpose: purpose, Required: required}
		if f.Found, f.Problem = find(); f.Problem != nil {
			f.Remedy = installCommand(from)
		}
		findings = append(findings, f)
	}
	look("clang", "parses C++ and generates machine code", true, packages{"clang-19", "clang", "clang"}, func() (string, error) {
		if clangProblem != nil {
			return "", clangProblem
		}
		return fmt.Sprintf("%s, version %d", compiler.Path, compiler.Major), nil
	})
	if clangProblem != nil && os.Getenv("GPU2CPU_CLANG") != "" {
		findings[0].Remedy = "unset GPU2CPU_CLANG" // no installation would be looked at
	}
	look("C++ library", "host code and the runtime use it", true, packages{"g++", "gcc-c++", "gcc"}, func() (string, error) {
		return "its headers compile", compiles("cmath")
	})
	look("binutils", "link and archive", true, packages{"binutils", "binutils", "binutils"}, func() (string, error) {
		if _, err := driver.GNUTool(host, "ar"); err != nil {
			return "", err
		}
		return driver.GNUTool(host, "ld")
	})
	look("SLEEF", "vector math; without it math runs lane by lane", false, packages{"libsleef-dev", "sleef-devel", "sleef"}, func() (string, error) {
		if !host.SLEEF {
			return "", errors.New("libsleef is not installed")
		}
		return "libsleef", nil
	})
	look("OpenMP", "for -fopenmp in the host code of .cu files", false, packages{fmt.Sprintf("libomp-%d-dev", major), "libomp-devel", "openmp"}, func() (string, error) {
		if driver.LibOMP(host) == "" {
			return "", errors.New("libomp is not installed")
		}
		return driver.LibOMP(host), compiles("omp.h")
	})
	look("cross compiler", "builds for "+other.Triple(), false, crossGCC, func() (string, error) {
		return driver.GNUTool(other, "g++")
	})
	look("emulator", "runs programs for "+other.Triple(), false, packages{"qemu-user", "qemu-user", "qemu-user"}, func() (string, error) {
		line, err := other.CommandLine("")
		if err != nil {
			return "", err
		}
		return line[0], nil
	})
	return append(findings, examineCache())
}

func examineCache() Finding {
	f := Finding{Name: "cache", Purpose: "keeps the runtime and precompiled headers"}
	store, err := cache.Default()
	if err != nil {
		f.Problem, f.Remedy = err, `export GPU2CPU_CACHE="$(mktemp -d)"`
		if errors.Is(err, cache.ErrBadLimit) {
			f.Required, f.Remedy = true, "unset GPU2CPU_CACHE_MB"
		}
		return f
	}
	defer store.Close()
	location, _ := cache.Location()
	f.Found = fmt.Sprintf("%s, %d MB", location, store.Size()>>20)
	return f
}

func installCommand(from packages) string {
	for _, command := range []string{"apt-get install " + from.apt, "dnf install " + from.dnf, "pacman -S " + from.pacman} {
		if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
			continue
		}
		if os.Geteuid() != 0 {
			return "sudo " + command
		}
		return command
	}
	return "install your system's equivalent of Debian's " + from.apt
}
