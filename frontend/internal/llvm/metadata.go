package llvm

import (
	"slices"
	"strconv"
)

// Location is a place in the source.
type Location struct {
	File      string
	Line, Col int    // 0 if unknown
	InlinedAt string // the node of the call that the code was inlined at, or empty
}

// Location reads the Debug node of an instruction or function. What is missing or malformed reads as zero.
func (m *Module) Location(name string) Location {
	n := m.node(name)
	scope := n
	if n.field("file") == "" {
		scope = m.node(n.field("scope"))
	}
	line, _ := strconv.Atoi(n.field("line"))
	col, _ := strconv.Atoi(n.field("column"))
	return Location{m.node(scope.field("file")).field("filename"), line, col, n.field("inlinedAt")}
}

// node is the tokens of one metadata node.
type node []token

func (m *Module) node(name string) node {
	s := scanner{buffer: make([]token, 0, 24)}
	var malformed error
	defer recoverSyntaxError(&malformed)
	s.scanLine(m.metadata[name])
	return s.buffer
}

func (n node) field(name string) string {
	for i := 2; i < len(n); i++ {
		if n[i-1].is(":") && n[i-2].is(name) {
			return n[i].text
		}
	}
	return ""
}

// applyAnnotations reads which functions are kernels, and their launch bounds, as clang 19 records them:
//
//	!nvvm.annotations = !{!1}
//	!1 = !{ptr @f, !"maxntidx", i32 128}
func (m *Module) applyAnnotations() {
	funcs := map[string]*Func{}
	for _, f := range m.Funcs {
		funcs[f.Name] = f
	}
	for _, reference := range m.node("nvvm.annotations") {
		var f *Func
		annotation := m.node(reference.text)
		for i, t := range annotation {
			if t.kind == symbolToken {
				f = funcs[t.text]
			}
			if t == (token{stringToken, "texture"}) || t == (token{stringToken, "surface"}) {
				m.markHostWritten(annotation)
			}
			if f == nil || t.kind != stringToken || i+3 >= len(annotation) {
				continue
			}
			switch t.text {
			case "kernel":
				f.Kernel = true
			case "maxntidx", "maxntidy", "maxntidz":
				f.boundThreads(annotation[i+3].text)
			}
		}
	}
}

// markHostWritten notes that the host binds the annotated texture or surface, which clang omits for a static one.
func (m *Module) markHostWritten(annotation []token) {
	for _, g := range m.Globals {
		if slices.Contains(annotation, token{symbolToken, g.Name}) {
			g.ExternallyInitialized = true
		}
	}
}
