package llvm

import (
	"iter"
	"slices"
	"strings"
)

// AnnotationKind is the kind of metadata by which an instruction can take nodes through the optimiser.
const AnnotationKind = "gpu2cpu.nodes"

// Declaration is a record that says where a variable of the source is.
type Declaration struct {
	Address            string // the name of a local value
	Variable, Location string // nodes
	Operations         string // of its expression, as written
	Span               Span
}

// Declarations returns those of a function, in the order written.
func (m *Module) Declarations(f *Func) []Declaration {
	var found []Declaration
	for _, record := range f.DebugRecords {
		s := scanner{text: m.text}
		s.scanLine(Span{record.Start, record.End - 1})
		// #dbg_declare(ptr %x, !1, !DIExpression(...), !2)
		if t := s.buffer; len(t) >= 13 && t[0].text == "dbg_declare" && t[3].kind == localToken {
			found = append(found, Declaration{
				Address: t[3].text, Variable: t[5].text, Location: t[len(t)-2].text,
				Operations: m.Text(Span{t[8].span.End, t[len(t)-4].span.Start}), Span: record,
			})
		}
	}
	return found
}

// Field returns a field of a node. One that refers to a node gives that node's name.
func (f *File) Field(node, name string) string { return f.node(node).field(name) }

// Annotation returns the nodes that an instruction lists under AnnotationKind, as they are written: !1, or a whole
// expression.
func (f *File) Annotation(in *Instr) []string {
	var elements []string
	n := f.node(in.Annotation)
	for i, t := range n {
		if t.kind == metadataToken && t.text == "DIExpression" {
			return append(elements, f.Text(Span{t.span.Start, n[len(n)-2].span.End}))
		} else if t.kind == metadataToken && i > 0 {
			elements = append(elements, f.Text(t.span))
		}
	}
	return elements
}

// DebugConstants returns the nodes of the named constants, which have a value and no address.
func (m *Module) DebugConstants() []string {
	var constants []string
	for _, unit := range m.tuple("llvm.dbg.cu") {
		constants = append(constants, m.tuple(m.Field(unit, "globals"))...)
	}
	return slices.DeleteFunc(constants, func(name string) bool { return m.node(name).index(wordToken, "DW_OP_stack_value") < 0 })
}

// Structs visits the nodes of the structs, classes and unions, in no order.
func (m *Module) Structs() iter.Seq2[string, DebugType] {
	return func(yield func(string, DebugType) bool) {
		m.node("")
		for name, span := range m.nodes {
			if strings.Contains(m.Text(span), "!DICompositeType(") && !yield(name, m.DebugType(name)) {
				return
			}
		}
	}
}

// CopyNode returns the text of a node for another module, with what rename gives in place of each node that it refers
// to. A template argument that is the address of a symbol becomes null.
func (f *File) CopyNode(name string, rename func(node string) string) string {
	n := f.node(name)
	var text strings.Builder
	at, end := f.nodes[name].Start, f.nodes[name].End
	for i, t := range n {
		switch {
		case t.is("value") && slices.ContainsFunc(n[i:], func(t token) bool { return t.kind == symbolToken }):
			return text.String() + f.text[at:t.span.Start] + "value: ptr null)"
		case t.kind == metadataToken && t.text != "" && strings.Trim(t.text, "0123456789") == "":
			text.WriteString(f.text[at:t.span.Start] + rename(t.text))
			at = t.span.End
		}
	}
	return text.String() + f.text[at:end]
}
