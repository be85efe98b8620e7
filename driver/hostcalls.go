package driver

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

const noteHostCall = "__gpu2cpu_check_host_call"

var (
	memoryCall    = lazy.Regexp(`^  (?:%\S+ = )?(?:tail )?(?:call|invoke) [^@]*@(?:_Z\w*?\d)?cuda(?:Mem|Malloc|Free|HostAlloc)`)
	debugLocation = lazy.Regexp(`!dbg (!\d+)`)
	metadataField = lazy.Regexp(`(\w+): (!\d+|\d+|"[^"]*")`)
	escapedByte   = lazy.Regexp(`\\(\\|[0-9A-F]{2})`)
)

// markHostCalls makes the LLVM text of host code, which must have line tables, say where it is before each call that
// allocates, frees, copies or fills. Code in the headers under includeDir goes by the line of its caller.
func markHostCalls(text []byte, includeDir string) []byte {
	lines, nodes := strings.SplitAfter(string(text), "\n"), metadata{}
	for _, line := range lines {
		if strings.HasPrefix(line, "!") {
			name, node, _ := strings.Cut(line, " = ")
			nodes[name] = node
		}
	}
	var out, places bytes.Buffer
	files := diag.Sources{}
	for i, line := range lines {
		if strings.Contains(line, "cuda") && memoryCall().MatchString(line) {
			whole := line
			if strings.Contains(line, "invoke ") { // its location is on the next line
				whole += lines[i+1]
			}
			if pos := nodes.usersPlace(whole, includeDir); pos.Line != 0 {
				name := fmt.Sprint("@gpu2cpu.call.", i)
				definePlace(&places, name, pos, files.Line(pos))
				fmt.Fprintf(&out, "  call void @%s(ptr %s)\n", noteHostCall, name)
			}
		}
		out.WriteString(line)
	}
	fmt.Fprintf(&out, "\n%sdeclare void @%s(ptr)\n", &places, noteHostCall)
	return out.Bytes()
}

func definePlace(out *bytes.Buffer, name string, pos parallel.Pos, line string) {
	for i, text := range []string{pos.File, line} {
		fmt.Fprintf(out, "%s.%d = private constant [%d x i8] c\"", name, i, len(text)+1)
		for _, b := range []byte(text) {
			fmt.Fprintf(out, `\%02X`, b)
		}
		out.WriteString("\\00\"\n")
	}
	fmt.Fprintf(out, "%[1]s = private constant { ptr, ptr, i32, i32 } { ptr %[1]s.0, ptr %[1]s.1, i32 %d, i32 %d }\n",
		name, pos.Line, pos.Col)
}

// metadata holds the text of each node.
type metadata map[string]string

func (m metadata) fields(node string) map[string]string {
	fields := map[string]string{}
	for _, match := range metadataField().FindAllStringSubmatch(m[node], -1) {
		fields[match[1]] = match[2]
	}
	return fields
}

// usersPlace returns the innermost place of an instruction that is outside includeDir, or the zero Pos.
func (m metadata) usersPlace(instruction, includeDir string) parallel.Pos {
	match := debugLocation().FindStringSubmatch(instruction)
	if match == nil {
		return parallel.Pos{}
	}
	for location := m.fields(match[1]); len(location) > 0; location = m.fields(location["inlinedAt"]) {
		file := unquote(m.fields(m.fields(location["scope"])["file"])["filename"])
		if !strings.HasPrefix(file, includeDir) {
			line, _ := strconv.Atoi(location["line"])
			column, _ := strconv.Atoi(location["column"])
			return parallel.Pos{File: file, Line: line, Col: column}
		}
	}
	return parallel.Pos{}
}

func unquote(text string) string {
	return escapedByte().ReplaceAllStringFunc(strings.Trim(text, `"`), func(escape string) string {
		if b, err := strconv.ParseUint(escape[1:], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
		return `\`
	})
}
