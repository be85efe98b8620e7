package frontend

import (
	"fmt"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// DebugLevel says how much of the source a debugger is told about.
type DebugLevel int

// The levels. Each has all that those before it have.
const (
	DebugPositions  DebugLevel = iota
	DebugParameters            // of kernels, and the variables in global and constant memory; the code is the same
	DebugLocals                // and every line and frame, for one thread at a time
)

// debugCopier copies the nodes of clang's debug information that a module needs.
type debugCopier struct {
	parallel.DebugInfo
	source  *llvm.Module
	numbers map[string]int
}

func newDebugCopier(source *llvm.Module) *debugCopier {
	return &debugCopier{parallel.DebugInfo{Symbols: map[string][]int{}}, source, map[string]int{}}
}

// describe returns all that a debugger is to know of a module.
func (d *debugCopier) describe(m *parallel.Module) *parallel.DebugInfo {
	for _, g := range d.source.Globals {
		if variable := d.source.Field(g.Debug, "var"); variable != "" && g.AddrSpace != llvm.SharedAddrSpace && m.Global(g.Name) != nil {
			d.Symbols[g.Name] = []int{d.copy(variable)}
		}
	}
	for _, constant := range d.source.DebugConstants() {
		d.copy(constant)
	}
	for _, f := range m.Funcs {
		original := d.source.Func(f.Name)
		if original.Debug == "" {
			continue
		}
		d.Symbols[f.Name] = []int{d.copy(original.Debug)}
		if types := d.source.ParamTypes(original); f.Kernel != nil && len(types) == len(f.Params) {
			for _, node := range types {
				d.Symbols[f.Name] = append(d.Symbols[f.Name], d.copy(node))
			}
		}
	}
	return &d.DebugInfo
}

// copy returns the number that a node has in the module, and copies all that it refers to.
func (d *debugCopier) copy(node string) int {
	if number, done := d.numbers[node]; done || d.source.Field(node, "emissionKind") != "" { // all units become !0
		return number
	}
	number := d.add("")
	d.numbers[node] = number
	text := readableFloat16(d.source.DebugType(node))
	if text == "" {
		text = d.source.CopyNode(node, func(other string) string { return fmt.Sprint("!", d.copy(other)) })
	}
	// Host code has a variable of the same name for each, which a debugger must not prefer.
	d.Nodes[number-1] = strings.Replace(text, ", isLocal: false, ", ", isLocal: true, ", 1)
	return number
}

func (d *debugCopier) add(text string) int {
	d.Nodes = append(d.Nodes, text)
	return len(d.Nodes)
}

// readableFloat16 returns a node that shows one of CUDA's 16-bit floats as a number, or "" for any other type.
func readableFloat16(t llvm.DebugType) string {
	builtIn := map[parallel.Number]string{"f16": "_Float16", "bf16": "__bf16"}[float16Types[t.Name]]
	if builtIn == "" || t.Tag != "structure_type" && t.Tag != "class_type" {
		return ""
	}
	return fmt.Sprintf("!DIDerivedType(tag: DW_TAG_typedef, name: %q, baseType: !DIBasicType(name: %q, size: 16, encoding: DW_ATE_float))",
		t.Name, builtIn)
}

// debugMark imports a call that prepare.MarkForDebugger has made.
func (f *funcImporter) debugMark(in *llvm.Instr, kind parallel.Kind) {
	d := f.module.debug
	nodes := []int{d.copy(in.Debug)}
	for _, node := range f.module.source.Annotation(in) {
		if strings.HasPrefix(node, "!DIExpression") {
			nodes = append(nodes, d.add(node))
		} else {
			nodes = append(nodes, d.copy(node[1:]))
		}
	}
	f.Op(parallel.OpDebug, parallel.Attrs{Kind: kind, Nodes: nodes}, nil, f.operands(in.Args)...)
}

// discountShownValues forgets the uses of floats that are only stores to the stack, where they are kept for a debugger.
// So the same products are contracted as without one.
func (f *funcImporter) discountShownValues() {
	for in := range f.source.Instrs() {
		if in.Op != "store" || in.Args[0].Kind != llvm.Local || in.Args[0].Type.Scalar().Kind != llvm.Float {
			continue
		}
		to := f.def(in.Args[1])
		for to.Op == "getelementptr" {
			to = f.def(to.Args[0])
		}
		if to.Op == "alloca" {
			f.useCounts[in.Args[0].Name]--
		}
	}
}
