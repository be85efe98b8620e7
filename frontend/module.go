package frontend

import (
	"slices"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// moduleImporter imports the kernels, the variables that the host can name, and whatever those refer to.
type moduleImporter struct {
	cfg       Config
	positions *locator
	types     *typeReader
	globals   map[string]*llvm.Global
	funcs     map[string]*llvm.Func
	managed   map[string]bool

	importedGlobals map[string]*parallel.Global
	importedFuncs   map[string]*parallel.Func
	dynamicShared   *parallel.Global
	// waiting holds the functions that are referred to but have no body yet.
	waiting []*llvm.Func
}

func importModule(source *llvm.Module, cfg Config) *parallel.Module {
	m := &moduleImporter{
		cfg: cfg, positions: newLocator(source, cfg), types: &typeReader{source, map[string]layout{}},
		globals:         byName(source.Globals, func(g *llvm.Global) string { return g.Name }),
		funcs:           byName(source.Funcs, func(f *llvm.Func) string { return f.Name }),
		importedGlobals: map[string]*parallel.Global{}, importedFuncs: map[string]*parallel.Func{},
	}
	m.managed = m.annotated("gpu2cpu.managed")
	for _, g := range source.Globals {
		if g.ExternallyInitialized && g.Init != nil {
			m.refer(g.Name, parallel.Pos{File: source.Source})
		}
	}
	for _, f := range source.Funcs {
		if f.Kernel && f.Blocks != nil {
			m.refer(f.Name, m.positions.ofFunc(f))
		}
	}
	for i := 0; i < len(m.waiting); i++ {
		importFunc(m, m.waiting[i])
	}
	result := m.inSourceOrder(source)
	for _, f := range result.Funcs {
		wrapNarrowAddresses(result, f)
		if original := m.funcs[f.Name]; original != nil && original.FTZ {
			flushSubnormals(f)
		}
	}
	return result
}

// refer makes sure that a variable or function is imported, and returns the name that it has then.
func (m *moduleImporter) refer(name string, user parallel.Pos) string {
	if g := m.globals[name]; g != nil {
		return m.importGlobal(g, user).Name
	}
	if m.importedFuncs[name] != nil {
		return name
	}
	f := m.funcs[name]
	switch {
	case f != nil && f.Blocks != nil:
		m.importedFuncs[name], m.waiting = parallel.NewFunc(name), append(m.waiting, f)
	case slices.Contains(missingVirtuals, name):
		m.importedFuncs[name] = trappingFunc(name)
	default:
		panic(undefined(user, "function", name))
	}
	return name
}

func undefined(user parallel.Pos, what, name string) *diag.Error {
	return diag.Errorf(user, "the device %s %s is not defined in this file", what, readable(name))
}

// missingVirtuals fill the slots of pure and deleted functions in virtual tables.
var missingVirtuals = []string{"__cxa_pure_virtual", "__cxa_deleted_virtual"}

func trappingFunc(name string) *parallel.Func {
	f := parallel.NewFunc(name)
	b := parallel.AtEnd(f.Body, parallel.Pos{})
	trap(b, errorLaunchFailure)
	b.Yield()
	return f
}

func (m *moduleImporter) inSourceOrder(source *llvm.Module) *parallel.Module {
	result := &parallel.Module{}
	for _, g := range source.Globals {
		if imported := m.importedGlobals[g.Name]; imported != nil {
			result.Globals = append(result.Globals, imported)
		}
	}
	for _, f := range source.Funcs {
		if imported := m.importedFuncs[f.Name]; imported != nil {
			result.Funcs = append(result.Funcs, imported)
		}
	}
	return result
}

// readable quotes a symbol as the source spells it.
func readable(symbol string) string { return "'" + demangle.Filter(symbol) + "'" }

func byName[T any](items []T, name func(T) string) map[string]T {
	index := make(map[string]T, len(items))
	for _, item := range items {
		index[name(item)] = item
	}
	return index
}
