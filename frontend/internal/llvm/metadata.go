package llvm

import (
	"slices"
	"strconv"
	"strings"
)

// Location is a place in the source.
type Location struct {
	File      string
	Line, Col int    // 0 if unknown
	InlinedAt string // the node of the call that the code was inlined at, or empty
}

// Location reads the Debug node of an instruction or function. What is missing or malformed reads as zero.
func (f *File) Location(name string) Location {
	n := f.node(name)
	scope := n
	if n.field("file") == "" {
		scope = f.node(n.field("scope"))
	}
	line, _ := strconv.Atoi(n.field("line"))
	col, _ := strconv.Atoi(n.field("column"))
	return Location{f.node(scope.field("file")).field("filename"), line, col, n.field("inlinedAt")}
}

// node is the tokens of one metadata node.
type node []token

func (f *File) node(name string) node {
	if f.nodes == nil {
		f.indexNodes()
	}
	s := scanner{text: f.text, buffer: make([]token, 0, 24)}
	var malformed error
	defer recoverSyntaxError(&malformed)
	s.scanLine(f.nodes[name])
	return s.buffer
}

func (f *File) indexNodes() {
	f.nodes = map[string]Span{}
	for at := f.metadata.Start; at < f.metadata.End; {
		line := f.lineFrom(at)
		if name, body, ok := strings.Cut(f.Text(line), " = "); ok && strings.HasPrefix(name, "!") {
			f.nodes[name[1:]] = Span{line.End - len(body), line.End}
		}
		at = line.End + 1
	}
}

// index returns where a token is, or -1.
func (n node) index(kind tokenKind, text string) int {
	return slices.IndexFunc(n, func(t token) bool { return t.equals(kind, text) })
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
	for _, reference := range m.node("nvvm.annotations") {
		var f *Func
		annotation := m.node(reference.text)
		for i, t := range annotation {
			if t.kind == symbolToken {
				f = m.Func(t.text)
			}
			if t.equals(stringToken, "texture") || t.equals(stringToken, "surface") {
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
func (m *Module) markHostWritten(annotation node) {
	for _, g := range m.Globals {
		if annotation.index(symbolToken, g.Name) >= 0 {
			g.ExternallyInitialized = true
		}
	}
}
