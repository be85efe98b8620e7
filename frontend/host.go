package frontend

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// Host is what a file's host code says about its kernels.
type Host struct {
	Kernels []string // the symbols that it registers, in order
	// Launches holds the block shapes at the launch sites of each kernel that has any. It is only a hint: a kernel may
	// also be launched from another file or through a pointer.
	Launches map[string]parallel.Launches
}

const symbolPattern = `@([-\w$.]+|"[^"]*")`

var (
	anySymbol    = lazy.Regexp(symbolPattern)
	registration = lazy.Regexp(`@__cudaRegisterFunction\([^@]*` + symbolPattern + `[^@]*` + symbolPattern)
	stringGlobal = lazy.Regexp(`^` + symbolPattern + ` = .* c"([^"]*)\\00"`)
)

// ScanHost reads the LLVM text of a file's host pass. It looks only at the few lines that matter, since the text may be
// large and may hold anything that C++ can express.
func ScanHost(hostLLVMText []byte) (Host, error) {
	host := Host{Launches: map[string]parallel.Launches{}}
	kernels, err := host.findKernels(hostLLVMText)
	if err != nil {
		return Host{}, err
	}
	for _, body := range functionsMentioning(hostLLVMText, "@__cudaPushCallConfiguration(", "@cudaLaunch") {
		host.findLaunches(body, kernels)
	}
	return host, nil
}

// findKernels lists the registered kernels, and returns their symbols by the names of their stubs.
func (h *Host) findKernels(text []byte) (map[string]string, error) {
	literals, kernels := map[string]string{}, map[string]string{}
	for line := range bytes.Lines(text) {
		// A kernel's name is an unnamed constant, unless the program has a string literal with the same text.
		if line[0] == '@' && len(line) > 1 && '0' <= line[1] && line[1] <= '9' || bytes.HasPrefix(line, []byte("@.str")) {
			if match := stringGlobal().FindSubmatch(line); match != nil {
				literals[string(match[1])] = llvm.Unescape(string(match[2]))
			}
		} else if line[0] == ' ' && bytes.Contains(line, []byte("@__cudaRegisterFunction(")) {
			match := registration().FindStringSubmatch(string(line))
			if match == nil || literals[match[2]] == "" {
				return nil, diag.Errorf(parallel.Pos{}, "cannot read clang's output: no kernel is named in %s", bytes.TrimSpace(line))
			}
			h.Kernels, kernels[match[1]] = append(h.Kernels, literals[match[2]]), literals[match[2]]
		}
	}
	return kernels, nil
}

// functionsMentioning returns the lines of each function that holds any of the given texts.
func functionsMentioning(text []byte, wanted ...string) (bodies [][]string) {
	for definition := range bytes.SplitSeq(text, []byte("\ndefine ")) {
		body, _, isFunction := bytes.Cut(definition, []byte("\n}\n"))
		if isFunction && slices.ContainsFunc(wanted, func(w string) bool { return bytes.Contains(body, []byte(w)) }) {
			bodies = append(bodies, strings.Split(string(body), "\n"))
		}
	}
	return bodies
}

// findLaunches pairs each mention of a kernel's stub with the configuration that was pushed last.
func (h *Host) findLaunches(body []string, kernels map[string]string) {
	if own := anySymbol().FindStringSubmatch(body[0]); own != nil && kernels[own[1]] != "" {
		return
	}
	var shape [3]int
	for _, line := range body[1:] {
		if _, arguments, ok := strings.Cut(line, "@__cudaPushCallConfiguration("); ok {
			shape = blockShape(arguments)
			continue
		}
		if !strings.Contains(line, "__device_stub__") {
			continue
		}
		for _, symbol := range anySymbol().FindAllStringSubmatch(line, -1) {
			if kernel := kernels[symbol[1]]; kernel != "" {
				h.addLaunch(kernel, shape)
				shape = [3]int{}
			}
		}
	}
}

func (h *Host) addLaunch(kernel string, shape [3]int) {
	launches := h.Launches[kernel]
	if shape == [3]int{} {
		launches.Others = true
	} else if !slices.Contains(launches.Shapes, shape) {
		launches.Shapes = append(launches.Shapes, shape)
	}
	h.Launches[kernel] = launches
}

// pushedBlock matches the arguments of __cudaPushCallConfiguration up to a constant block. Each dim3 is passed as x and y
// in one word and z in another: two arguments on x86-64, and an array on AArch64.
var pushedBlock = lazy.Regexp(
	`^(?:i64 [^,]*, i32 [^,]*, i64 (\d+), i32 (\d+),|\[2 x i64\] (?:\[[^\]]*\]|[^,]*), \[2 x i64\] \[i64 (\d+), i64 (\d+)\])`)

// blockShape returns the block that a configuration's arguments give, or zeros if it is not a valid constant.
func blockShape(arguments string) [3]int {
	match := pushedBlock().FindStringSubmatch(arguments)
	if match == nil {
		return [3]int{}
	}
	xy, _ := strconv.ParseUint(match[1]+match[3], 10, 64)
	z, _ := strconv.ParseUint(match[2]+match[4], 10, 64)
	shape := [3]int{int(uint32(xy)), int(xy >> 32), int(uint32(z))}
	if slices.Min(shape[:]) < 1 || slices.Max(shape[:]) > parallel.MaxBlockThreads ||
		shape[0]*shape[1]*shape[2] > parallel.MaxBlockThreads {
		return [3]int{}
	}
	return shape
}
