package frontend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// The headers declare threadIdx, blockIdx, blockDim and gridDim as plain variables, so that they have CUDA's types and
// may be copied or bound to references. A load of one member becomes a read of its register. For any other use, the
// function gets a local copy of the variable.

var registerOfVariable = map[string]string{"threadIdx": "tid", "blockIdx": "ctaid", "blockDim": "ntid", "gridDim": "nctaid"}

const (
	indexVariable = `addrspacecast \(ptr addrspace\(1\) @(threadIdx|blockIdx|blockDim|gridDim) to ptr\)`
	// indexMember has three groups: the variable and the member, or else the variable alone.
	indexMember = `(?:getelementptr [a-z ]*\(%struct\.\w+, ptr ` + indexVariable + `, i32 0, i32 ([012])\)|` + indexVariable + `)`
)

var (
	indexAddress = lazy.Regexp(indexMember)
	indexLoad    = lazy.Regexp(`^  (%\S+) = load i32, ptr ` + indexMember + `, align \d+(, !dbg !\d+)?`)
)

func readIndexRegisters(text []byte, cfg Config) []byte {
	var out bytes.Buffer
	out.Grow(len(text))
	var entry int // where the instructions of the current function start in out
	var copied []string
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "entry:"):
			entry = out.Len() + len(line)
		case line == "}\n" && copied != nil:
			body := slices.Clone(out.Bytes()[entry:])
			out.Truncate(entry)
			for _, variable := range copied {
				out.WriteString(indexCopy(variable, cfg))
			}
			out.Write(body)
			copied = nil
		case !strings.HasPrefix(line, "  ") || !strings.Contains(line, "addrspace(1) @"):
		case indexLoad().MatchString(line):
			match := indexLoad().FindStringSubmatch(line)
			variable, axis := indexOperand(match[2:5])
			line = fmt.Sprintf("  %s = %s%s\n", match[1], registerRead(variable, axis), match[5])
		default:
			line = indexAddress().ReplaceAllStringFunc(line, func(address string) string {
				variable, axis := indexOperand(indexAddress().FindStringSubmatch(address)[1:])
				if !slices.Contains(copied, variable) {
					copied = append(copied, variable)
				}
				return fmt.Sprintf("%%%s.copy.%s", variable, axis)
			})
		}
		out.WriteString(line)
	}
	return out.Bytes()
}

// indexOperand reads the groups of indexMember.
func indexOperand(groups []string) (variable string, axis parallel.Kind) {
	if groups[0] == "" {
		return groups[2], parallel.X
	}
	return groups[0], parallel.Axes[groups[1][0]-'0']
}

func registerRead(variable string, axis parallel.Kind) string {
	return fmt.Sprintf("call i32 @llvm.nvvm.read.ptx.sreg.%s.%s()", registerOfVariable[variable], axis)
}

// indexCopy returns the instructions that make a local copy. Its lifetime has a start and no end, which keeps the
// inliner from ending it under a reference that the function returns.
func indexCopy(variable string, cfg Config) string {
	size := "i64 12, "
	if cfg.Clang.Major >= 22 {
		size = ""
	}
	text := "  COPY = alloca { i32, i32, i32 }, align 4\n  call void @llvm.lifetime.start.p0(" + size + "ptr COPY)\n"
	for i, axis := range parallel.Axes {
		text += fmt.Sprintf("  COPY.%s = getelementptr i32, ptr COPY, i64 %d\n  COPY.%[1]s.value = %[3]s\n"+
			"  store i32 COPY.%[1]s.value, ptr COPY.%[1]s\n", axis, i, registerRead(variable, axis))
	}
	return strings.ReplaceAll(text, "COPY", "%"+variable+".copy")
}
