package emit

import (
	"strings"

	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// debugInfo builds what a module tells a debugger.
type debugInfo struct {
	out       *ll.Module
	unit      *metadata.DICompileUnit
	signature *metadata.DISubroutineType
	files     map[string]*metadata.DIFile
	uint3     metadata.Definition
	globals   *metadata.Tuple
	nodes     []metadata.Definition // the unit, and those of the module
	symbols   map[string][]int
}

func newDebugInfo(out *ll.Module, m *parallel.Module) *debugInfo {
	d := &debugInfo{out: out, files: map[string]*metadata.DIFile{}}
	mainFile := ""
	if kernels := m.Kernels(); len(kernels) > 0 {
		mainFile = kernels[0][0].Pos.File
	}
	// With less than full emission LLVM leaves out the functions, and gdb then ignores their lines.
	d.unit = ll.Define(out, &metadata.DICompileUnit{
		Distinct: true, Language: enum.DwarfLangCPlusPlus14, Producer: "gpu2cpu",
		IsOptimized: true, EmissionKind: enum.EmissionKindFullDebug, NameTableKind: enum.NameTableKindNone,
	})
	d.nodes = []metadata.Definition{d.unit}
	var constants []metadata.Field
	if m.Debug != nil {
		d.symbols = m.Debug.Symbols
		for _, text := range m.Debug.Nodes {
			node := out.Node("%s", text)
			if d.nodes = append(d.nodes, node); strings.HasPrefix(text, "!DIGlobalVariableExpression") {
				constants = append(constants, node)
			}
		}
	}
	d.globals = out.Tuple(constants...)
	d.unit.File, d.unit.Globals = d.file(mainFile), d.globals
	d.signature = ll.Define(out, &metadata.DISubroutineType{Types: out.Tuple()})
	out.AddNamed("llvm.dbg.cu", d.unit)
	out.AddFlag(ll.MergeMax, "Dwarf Version", 4)
	out.AddFlag(ll.MergeWarn, "Debug Info Version", 3)
	return d
}

func (d *debugInfo) file(name string) *metadata.DIFile {
	if name == "" {
		name = "<unknown>"
	}
	if d.files[name] == nil {
		d.files[name] = ll.Define(d.out, &metadata.DIFile{Filename: name})
	}
	return d.files[name]
}

// debugScope holds the locations in one function.
type debugScope struct {
	*debugInfo
	subprogram metadata.Definition
	inFile     map[string]metadata.Field
	locations  map[parallel.Pos]*metadata.DILocation
	context    ll.Value        // the slot that holds the context's address
	line       metadata.MDNode // the last that a debug op marked; nil in a function that has none
}

// describeToDebugger starts the function's debug information.
func (f *function) describeToDebugger() {
	d, in := f.e.debug, f.in
	f.scope = &debugScope{debugInfo: d, locations: map[parallel.Pos]*metadata.DILocation{}}
	symbol, file, line := in.Name, d.file(in.Pos.File), int64(in.Pos.Line)
	if in.Kernel != nil {
		symbol = in.Kernel.Symbol
	}
	if nodes := d.symbols[symbol]; nodes != nil && in.IsSteppable() {
		f.scope.subprogram = d.nodes[nodes[0]]
		ll.Attach(f.out, "dbg", f.scope.subprogram)
		f.beginSteps()
		return
	}
	subprogram := ll.Define(d.out, &metadata.DISubprogram{
		Distinct: true, Name: signature.Name(symbol), Scope: file, File: file, Line: line, ScopeLine: line, Type: d.signature,
		SPFlags: enum.DISPFlagDefinition | enum.DISPFlagOptimized | enum.DISPFlagLocalToUnit, Unit: d.unit,
	})
	ll.Attach(f.out, "dbg", subprogram)
	f.scope.subprogram, f.scope.inFile = subprogram, map[string]metadata.Field{"": subprogram, in.Pos.File: subprogram}
	f.at(in.Pos)
	if in.Kernel != nil {
		f.declareBuiltIns(subprogram)
		f.declareParameters()
	}
}

func (s *debugScope) location(pos parallel.Pos) *metadata.DILocation {
	if s.inFile[pos.File] == nil {
		s.inFile[pos.File] = ll.Define(s.out, &metadata.DILexicalBlockFile{Scope: s.subprogram, File: s.file(pos.File)})
	}
	if s.locations[pos] == nil {
		const maxColumn = 1<<16 - 1
		s.locations[pos] = ll.Define(s.out, &metadata.DILocation{
			Line: int64(pos.Line), Column: int64(min(pos.Col, maxColumn)), Scope: s.inFile[pos.File],
		})
	}
	return s.locations[pos]
}
