package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/frontend"
	"gpu2cpu/internal/cache"
)

// pass gives the arguments of one of clang's two passes over a CUDA source.
type pass func(frontend.Config) []string

func (b *Build) devicePass(cfg frontend.Config) []string {
	return append(cfg.DeviceArgs(), b.deviceMacros()...)
}

// deviceMacros holds what host flags define for both of nvcc's passes.
func (b *Build) deviceMacros() []string {
	if b.usesOpenMP() {
		return []string{"-D_OPENMP=201511"} // a later version makes omp.h depend on pragmas that this pass ignores
	}
	return nil
}

// precompiled returns the path of cuda_runtime.h precompiled for a pass. It takes most of the time of a small file.
//
// Clang applies macros that the header was not built with after it, so only those that headers test have to be in it.
// Files that differ in other macros, or in their include folders, share one.
func (b *Build) precompiled(ctx context.Context, p pass) (string, error) {
	files, err := b.unpacked(ctx)
	if err != nil {
		return "", err
	}
	macros := slices.DeleteFunc(slices.Clone(b.Preprocessor), func(flag string) bool { return !configuresHeaders(flag) })
	args := p(b.config(files.Path("include"), macros))
	const name = "cuda_runtime.pch"
	key := cache.NewKey("pch", b.Clang.Identity(), args, os.Getenv("CPATH"), os.Getenv("CPLUS_INCLUDE_PATH"))
	entry, err := b.hold(ctx, key, func(dir string) ([]string, error) {
		return listInputs(false, func(depend []string) error {
			_, _, err := b.runClang(ctx, nil, slices.Concat(args, depend, []string{
				"-w", "-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp",
				files.Path(emptySource), "-o", filepath.Join(dir, name),
			})...)
			return err
		})
	})
	if err != nil {
		return "", err
	}
	return entry.Path(name), nil
}

// configuresHeaders reports whether flag sets a macro that the C library, the C++ library or our headers may test.
// Standard headers may test only reserved names and NDEBUG.
func configuresHeaders(flag string) bool {
	if !strings.HasPrefix(flag, "-D") && !strings.HasPrefix(flag, "-U") {
		return false
	}
	return slices.ContainsFunc([]string{"_", "NDEBUG", "CUDA", "GPU2CPU"}, func(prefix string) bool {
		return strings.HasPrefix(flag[len("-D"):], prefix)
	})
}

// passArgs returns all arguments of a pass but the input, the output and the action.
func (b *Build) passArgs(ctx context.Context, p pass) ([]string, error) {
	pch, err := b.precompiled(ctx, p)
	if err != nil {
		return nil, err
	}
	includeDir, err := b.IncludeDir(ctx)
	return append(p(b.config(includeDir, b.Preprocessor)), "-include-pch", pch), err
}
