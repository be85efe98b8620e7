package driver

import (
	"strconv"

	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// unsupportedLibraries lists the parts of the CUDA toolkit that gpu2cpu leaves out, by their headers and libraries.
// They have no stand-in headers, so __has_include tells the truth, and the compiler stops at the first of them.
var unsupportedLibraries = []struct {
	feature string
	files   lazy.Pattern
}{
	{"Thrust", lazy.Regexp(`^thrust/`)},
	{"CUB", lazy.Regexp(`^cub/`)},
	{"libcu++", lazy.Regexp(`^(cuda/(std/.*|\w+)$|nv/target|cuda_awbarrier)`)},
	{"cuBLAS", lazy.Regexp(`^(cublas|nvblas)`)},
	{"cuFFT", lazy.Regexp(`^cufft`)},
	{"cuRAND", lazy.Regexp(`^curand`)},
	{"cuSPARSE", lazy.Regexp(`^cusparse`)},
	{"cuSOLVER", lazy.Regexp(`^cusolver`)},
	{"cuDNN", lazy.Regexp(`^cudnn`)},
	{"cuTENSOR", lazy.Regexp(`^cutensor`)},
	{"NCCL", lazy.Regexp(`^nccl`)},
	{"NPP", lazy.Regexp(`^npp`)},
	{"nvJPEG", lazy.Regexp(`^nvjpeg`)},
	{"NVML", lazy.Regexp(`^(nvml|nvidia-ml)`)},
	{"CUPTI", lazy.Regexp(`^cupti`)},
	{"run-time compilation", lazy.Regexp(`^(nvrtc|nvJitLink|nvvm|nvPTXCompiler)`)},
	{"the tensor core API", lazy.Regexp(`^mma\.h$`)},
	{"floating point of 8 bits or fewer", lazy.Regexp(`^cuda_fp[468]\.h$`)},
	{"dynamic parallelism", lazy.Regexp(`^cuda_device_runtime_api\.h$`)},
	{"graphics interop", lazy.Regexp(`^cuda(_\w+_interop|GL|EGL|VDPAU|D3D\d+)\.h$`)},
}

// Each of these captures a file, a line and a column, as clang and gcc word them. The first two then capture a header.
var (
	missingHeader = lazy.Regexp(`(?m)^(.+):(\d+):(\d+): fatal error: '?([^\s']+?)(?:' file not found|: No such file)`)
	// A copy of Thrust or CUB that is installed is found, and then fails to compile.
	installedLibrary = lazy.Regexp(
		`(?m)^In file included from (.+):(\d+)():\n(?:In file included from .*/(?:thrust|cub)/.*\n)+.*/((?:thrust|cub)/).*: (?:fatal )?error: `)
	deviceLaunch = lazy.Regexp(
		`(?m)^(.+):(\d+):(\d+): error: (?:reference to __global__ function .* in __(?:global|device)__ function|kernel launch from __device__)`)
)

var missingLibrary = lazy.Regexp(`(?:cannot find|unable to find library) -l([\w-]+)`)

// findUnsupported returns the feature, if any, for lack of which a compiler or linker printed output, and where it is used.
func findUnsupported(output string) (pos parallel.Pos, feature string) {
	if match := deviceLaunch().FindStringSubmatch(output); match != nil {
		return positionIn(match), "dynamic parallelism"
	}
	for _, pattern := range []lazy.Pattern{installedLibrary, missingHeader} {
		if match := pattern().FindStringSubmatch(output); match != nil {
			feature, _ = unsupportedFeature(match[4])
			return positionIn(match), feature
		}
	}
	if match := missingLibrary().FindStringSubmatch(output); match != nil {
		feature, _ = unsupportedFeature(match[1])
	}
	return pos, feature
}

func positionIn(match []string) parallel.Pos {
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	return parallel.Pos{File: match[1], Line: line, Col: column}
}

// unsupportedFeature returns the feature that a header or library belongs to.
func unsupportedFeature(file string) (string, bool) {
	for _, library := range unsupportedLibraries {
		if library.files().MatchString(file) {
			return library.feature, true
		}
	}
	return "", false
}
