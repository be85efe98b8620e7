package driver

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/frontend"
)

// config describes clang's passes, with the given preprocessor flags.
func (b *Build) config(includeDir string, preprocessor []string) frontend.Config {
	// Build systems identify the compiler by __NVCC__, and programs guard their use of __device__ with it.
	args := slices.Concat([]string{"-D__NVCC__"}, b.Language, withoutToolkits(preprocessor))
	std := cmp.Or(b.Std, defaultStd)
	switch {
	case std == "c++98" || std == "c++03":
		std = "c++11" // the oldest that our headers are written in
	case strings.Contains(std, "++2"):
		// With modules on, clang takes the host and device overloads in a precompiled header for one function.
		args = append(args, "-Xclang", "-fno-cxx-modules")
	}
	if b.usesOpenMP() {
		args = append(args, "-Wno-source-uses-openmp")
	}
	if b.Relocatable {
		args = append(args, "-Xclang", "-fgpu-rdc", "--no-offload-new-driver", "-D__CUDACC_RDC__")
	}
	return frontend.Config{
		Clang:      b.Clang,
		Machine:    b.Machine,
		IncludeDir: includeDir,
		Std:        std,
		CUDAArch:   cmp.Or(b.CUDAArch, DefaultCUDAArch),
		FastMath:   b.FastMath,
		NoFMA:      b.NoFMA,
		Sanitize:   b.Kernels.Sanitize,
		Args:       args,
	}
}

func (o *Options) usesOpenMP() bool { return slices.Contains(o.Host.Flags, "-fopenmp") }

// withoutToolkits drops the include folders of CUDA toolkits, NVIDIA's or a copy of ours, whose headers would be mixed
// with the ones that every file has already included.
func withoutToolkits(preprocessor []string) []string {
	return slices.DeleteFunc(slices.Clone(preprocessor), func(flag string) bool {
		dir, ok := includeFolder(flag)
		return ok && exists(filepath.Join(dir, "cuda_runtime_api.h")) && exists(filepath.Join(dir, "driver_types.h"))
	})
}

func includeFolder(flag string) (dir string, ok bool) {
	for _, prefix := range []string{"-I", "-isystem", "-iquote", "-idirafter"} {
		if dir, ok := strings.CutPrefix(flag, prefix); ok {
			return dir, true
		}
	}
	return "", false
}
