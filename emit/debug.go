package emit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// debugInfo builds a module's line tables.
type debugInfo struct {
	out       *ll.Module
	unit      *metadata.DICompileUnit
	signature *metadata.DISubroutineType
	files     map[string]*metadata.DIFile
	uint3Ref  *metadata.DIDerivedType
}

func newDebugInfo(out *ll.Module, m *parallel.Module) *debugInfo {
	d := &debugInfo{out: out, files: map[string]*metadata.DIFile{}}
	mainFile := ""
	if kernels := m.Kernels(); len(kernels) > 0 {
		mainFile = kernels[0][0].Pos.File
	}
	// With less than full emission LLVM leaves out the functions, and gdb then ignores their lines.
	d.unit = ll.Define(out, &metadata.DICompileUnit{
		Distinct: true, Language: enum.DwarfLangCPlusPlus14, File: d.file(mainFile), Producer: "gpu2cpu",
		IsOptimized: true, EmissionKind: enum.EmissionKindFullDebug, NameTableKind: enum.NameTableKindNone,
	})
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
	subprogram *metadata.DISubprogram
	inFile     map[string]metadata.Field
	locations  map[parallel.Pos]*metadata.DILocation
}

func (d *debugInfo) function(in *parallel.Func, out *ir.Func) *debugScope {
	symbol, file, line := in.Name, d.file(in.Pos.File), int64(in.Pos.Line)
	if in.Kernel != nil {
		symbol = in.Kernel.Symbol
	}
	subprogram := ll.Define(d.out, &metadata.DISubprogram{
		Distinct: true, Name: signature.Name(symbol), Scope: file, File: file, Line: line, ScopeLine: line, Type: d.signature,
		SPFlags: enum.DISPFlagDefinition | enum.DISPFlagOptimized | enum.DISPFlagLocalToUnit, Unit: d.unit,
	})
	ll.Attach(out, "dbg", subprogram)
	return &debugScope{
		debugInfo: d, subprogram: subprogram, locations: map[parallel.Pos]*metadata.DILocation{},
		inFile: map[string]metadata.Field{"": subprogram, in.Pos.File: subprogram},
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
