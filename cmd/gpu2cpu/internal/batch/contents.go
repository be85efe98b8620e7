package batch

import (
	"path/filepath"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// Contents says enough about a module to make bindings for it. docs/c-api.md describes its JSON.
type Contents struct {
	// Module is the symbol of its gpu2cpu_module.
	Module    string               `json:"module,omitempty"`
	Kernels   []Kernel             `json:"kernels,omitempty"`
	Variables []signature.Variable `json:"variables,omitempty"`
	Templates []Template           `json:"templates,omitempty"`
}

// Kernel describes a translated kernel.
type Kernel struct {
	Name       string `json:"name"`
	LaunchName string `json:"launch_name"` // without the types of its parameters
	Symbol     string `json:"symbol"`
	Entry      string `json:"entry"`
	Method     string `json:"method"`

	Parameters []signature.Argument `json:"parameters"`
}

// Template describes a kernel template.
type Template struct {
	Name       string `json:"name"`
	Parameters string `json:"parameters"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	Instances  int    `json:"instances"`
}

// describe takes an entry for each of m's kernels, in order.
func describe(m *parallel.Module, entries []emit.Entry, templates []driver.Template) Contents {
	contents := Contents{Module: emit.ModuleSymbol(m, entries), Variables: signature.Variables(m)}
	for i, versions := range m.Kernels() {
		symbol := entries[i].Kernel
		contents.Kernels = append(contents.Kernels, Kernel{
			Name: demangle.Filter(symbol), LaunchName: signature.Name(symbol), Symbol: symbol, Entry: entries[i].Name + "_launch",
			Method: string(versions[len(versions)-1].Kernel.Method), Parameters: signature.Arguments(versions[0]),
		})
	}
	for _, t := range templates {
		contents.Templates = append(contents.Templates, Template{t.Name, t.Parameters, t.Pos.File, t.Pos.Line, t.Instances})
	}
	return contents
}

// notes names the templates that have no instance. Those of headers may well be meant for other sources, unless this
// one has no kernel at all.
func (c Contents) notes(source string) (text string) {
	for _, t := range c.Templates {
		if t.Instances == 0 && (filepath.Clean(t.File) == filepath.Clean(source) || len(c.Kernels) == 0) {
			note := driver.Template{Name: t.Name, Parameters: t.Parameters, Pos: parallel.Pos{File: t.File, Line: t.Line}}.Note()
			text += note.String() + "; make one with --instantiate '" + t.Name + "<...>'\n"
		}
	}
	return text
}
