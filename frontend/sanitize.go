package frontend

import (
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// The optimiser assumes that a program has no bugs: it drops a store past the end of a local array, merges two reads
// that race, and folds a read of memory that nothing wrote. For Config.Sanitize, the user's accesses reach the importer
// as written. They are all made volatile, and those that were volatile become atomic, to be told apart.

var (
	localVariable  = lazy.Regexp(`^  (%\S+) = alloca (.*)`)
	memoryAccess   = lazy.Regexp(`^(  (?:%\S+ = load|store)) (volatile )?(.*, ptr (?:addrspace\(\d\) )?(.*?))(, align \d+.*\n)$`)
	pointerOperand = lazy.Regexp(`(?:\(|, )ptr (?:align \d+ )?([^ ,]+)`)
	debugNode      = lazy.Regexp(`!dbg !(\d+)`)
	atomicType     = lazy.Regexp(`^(i8|i16|i32|i64|float|double|ptr)[ ,]`)
)

const markerDeclarations = `declare void @__gpu2cpu_rt_keep(ptr) nounwind
declare void @__gpu2cpu_rt_after_loop() nounwind willreturn memory(inaccessiblemem: readwrite)
`

// pinAccesses edits the text of a module so that the optimiser leaves the user's accesses alone.
func pinAccesses(text string, positions *locator) []byte {
	var out strings.Builder
	var locals map[string]bool // but for arrays, which stay in memory
	var inUsersCode bool
	for line := range strings.Lines(markLoopEnds(text)) {
		if strings.HasPrefix(line, "define ") {
			debug := debugNode().FindStringSubmatch(line)
			locals, inUsersCode = map[string]bool{}, debug != nil && positions.find(debug[1]) != parallel.Pos{}
		}
		switch local := localVariable().FindStringSubmatch(line); {
		case local != nil && inUsersCode && strings.HasPrefix(local[2], "["):
			line += keep(local[1])
		case local != nil:
			locals[local[1]] = true
		case inUsersCode && strings.HasPrefix(line, "  call void @llvm.mem"):
			line = pinBlockOperation(line, locals)
		case inUsersCode || strings.Contains(line, " volatile "):
			line = pinAccess(line, locals)
		}
		out.WriteString(line)
	}
	return []byte(out.String() + markerDeclarations)
}

var (
	backEdge = lazy.Regexp(`^  br .*?label %([\w.]+).*(, !dbg !\d+), !llvm.loop `)
	loopEnd  = lazy.Regexp(`^(for|while|do)\.end\d*$`)
)

// markLoopEnds puts a call after each loop that is not inside another in its function. In a macro, where all has one
// position, only that tells the code after a loop from the code on the way to a return inside it.
func markLoopEnds(text string) string {
	lines := slices.Collect(strings.Lines(text))
	labels, marked := map[string]int{}, []int{}
	marks, position := map[int]string{}, ""
	for i, line := range lines {
		if label, _, ok := strings.Cut(line, ":"); ok && line[0] != ' ' {
			if labels[label] = i; loopEnd().MatchString(label) && position != "" {
				marked, marks[i] = append(marked, i), "  call void @__gpu2cpu_rt_after_loop()"+position+"\n"
			}
		} else if edge := backEdge().FindStringSubmatch(line); edge != nil {
			for position = edge[2]; len(marked) > 0 && marked[len(marked)-1] > labels[edge[1]]; {
				marked = marked[:len(marked)-1]
			}
		} else if line == "}\n" {
			position = ""
		}
	}
	for _, i := range marked {
		lines[i] += marks[i]
	}
	return strings.Join(lines, "")
}

// keep returns a call that hides a local variable from the optimiser. The sanitizer removes it.
func keep(local string) string { return fmt.Sprintf("  call void @__gpu2cpu_rt_keep(ptr %s)\n", local) }

// pinBlockOperation keeps a copy whole, with its alignment. Breaking up a local on either side would break it up too.
func pinBlockOperation(line string, locals map[string]bool) string {
	operands, local := pointerOperand().FindAllStringSubmatch(line, -1), ""
	allLocal := true
	for _, operand := range operands {
		if allLocal = allLocal && locals[operand[1]]; locals[operand[1]] {
			local = keep(operand[1])
		}
	}
	if allLocal {
		return line
	}
	return local + strings.Replace(line, ", i1 false)", ", i1 true)", 1)
}

func pinAccess(line string, locals map[string]bool) string {
	line = strings.Replace(line, "= getelementptr inbounds ", "= getelementptr ", 1)
	switch access := memoryAccess().FindStringSubmatch(line); {
	case access == nil || locals[access[4]] || strings.HasPrefix(access[3], "atomic "):
		return line
	case access[2] != "" && atomicType().MatchString(access[3]):
		return access[1] + " atomic volatile " + access[3] + " monotonic" + access[5]
	default:
		return access[1] + " volatile " + access[3] + access[5]
	}
}

// isVolatile reports whether the source asked for an access to be volatile.
func (f *funcImporter) isVolatile(in *llvm.Instr) bool {
	return in.Has("atomic") || in.Has("volatile") && !f.module.cfg.Sanitize
}

// wholeBlockOperation imports a copy or fill as one op with its alignment, so that it is checked as one.
func (f *funcImporter) wholeBlockOperation(in *llvm.Instr, args scalars, size *parallel.Value) {
	code, align := parallel.OpFill, in.Args[0].Align
	if args[1].Type != parallel.I8 {
		code, align = parallel.OpCopy, min(align, in.Args[1].Align)
	}
	f.Op(code, parallel.Attrs{Align: align}, nil, args[0], args[1], size)
}
