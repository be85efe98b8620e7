// Package toolkit writes a folder in the shape of a CUDA toolkit, for build systems that look for one.
//
// The folder holds its own copy of gpu2cpu, so its compiler, headers and runtime always agree, and it can be moved.
package toolkit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/outfile"
	"gpu2cpu/internal/shell"
	"gpu2cpu/internal/target"
)

const nvccScript = `#!/bin/sh
bin=$(dirname "$(readlink -f "$0")")
exec "$bin/gpu2cpu" cc --toolkit="${bin%%/*}" %s "$@"
`

const (
	emptyArchive = "!<arch>\n"
	// ownFolder is made first, and tells a toolkit of ours from NVIDIA's.
	ownFolder = "include/gpu2cpu"
)

// Write creates or updates the toolkit in dir. Its nvcc passes flags to `gpu2cpu cc` before the user's.
func Write(ctx context.Context, tools *driver.Toolchain, machine target.Machine, dir string, flags []string) error {
	path := func(name string) string { return filepath.Join(dir, name) }
	if _, err := os.Stat(path(ownFolder)); err != nil {
		if listing, _ := os.ReadDir(dir); len(listing) > 0 {
			return fmt.Errorf("%s holds other files; name a new or empty folder, or a toolkit that gpu2cpu wrote", dir)
		}
	}
	runtime, err := tools.Runtime(ctx, machine)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// CMake takes nvvm/libdevice as the sign of a toolkit.
	for _, name := range []string{ownFolder, "bin", "lib64/stubs", "nvvm/libdevice"} {
		if err := os.MkdirAll(path(name), 0o777); err != nil {
			return err
		}
	}
	if err := outfile.Copy(path("bin/gpu2cpu"), self); err != nil {
		return err
	}
	if err := driver.InstallHeaders(path("include")); err != nil {
		return err
	}
	if err := outfile.Copy(path("lib64/"+driver.RuntimeName), runtime); err != nil {
		return err
	}
	for name, content := range files(machine) {
		if err := outfile.Update(path(name), []byte(content)); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(path("lib")); err != nil {
		if err := os.Symlink("lib64", path("lib")); err != nil {
			return err
		}
	}
	return outfile.WriteExecutable(path("bin/nvcc"), fmt.Appendf(nil, nvccScript, shell.Join(flags...)))
}

// files returns the small files of a toolkit. Its libraries are linker scripts, which bring in the static runtime and
// whatever of the system's libraries a program turns out to need.
func files(machine target.Machine) map[string]string {
	needed := strings.Join(append(driver.SystemLibraries(machine), driver.LibOMP(machine)), " ")
	script := func(runtime string) string { return fmt.Sprintf("INPUT(%s AS_NEEDED(%s))\n", runtime, needed) }
	return map[string]string{
		"lib64/libcudart.so":       script(driver.RuntimeName),
		"lib64/libcudart_static.a": script(driver.RuntimeName),
		"lib64/libcuda.so":         script(driver.RuntimeName),
		"lib64/libnvToolsExt.so":   script(driver.RuntimeName),
		"lib64/stubs/libcuda.so":   script("../" + driver.RuntimeName),
		"lib64/libcudadevrt.a":     emptyArchive,
		"lib64/libculibos.a":       emptyArchive,
		"version.txt":              "CUDA Version " + driver.CUDAVersion + ".0\n",
	}
}
