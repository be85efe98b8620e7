package prepare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/frontend/internal/llvm"
)

// Each block has its own shared variables, so a debugger finds them as it does local ones: through the stack of each
// function that mentions them.

// sharedVariables returns the name and type of each shared variable, as the fields of a node.
func sharedVariables(m *llvm.Module) map[string]string {
	fields := map[string]string{}
	for _, g := range m.Globals {
		name, typ := m.Field(m.Field(g.Debug, "var"), "name"), "!"+m.VariableType(g)
		if g.IsDynamicShared() { // clang describes no declaration
			name, typ = unqualified(demangle.Filter(g.Name)), guessType(m, g.Type)
		}
		if g.AddrSpace == llvm.SharedAddrSpace && name != "" {
			fields[g.Name] = fmt.Sprintf("name: %s, type: %s", llvm.Quote(name), typ)
		}
	}
	return fields
}

func (k marker) declareShared(shared map[string]string) {
	done := map[string]bool{}
	for use := range k.module.Uses(k.module.Lookup(k.f.Name)) {
		if fields := shared[use.Name]; fields != "" && !done[use.Name] {
			done[use.Name] = true
			address := fmt.Sprintf("addrspacecast (ptr addrspace(%d) %s to ptr)", llvm.SharedAddrSpace, k.module.Text(use.Span))
			variable := fmt.Sprintf("!DILocalVariable(%s, scope: !%s)", fields, k.f.Debug)
			k.atEntry(k.declareBehind(fmt.Sprint("%where.", use.Span.Start), address, k.outside(), variable, ""))
		}
	}
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

var basicTypes = map[string]struct{ name, encoding string }{
	"i8": {"char", "signed_char"}, "i16": {"short", "signed"}, "i32": {"int", "signed"}, "i64": {"long", "signed"},
	"float": {"float", "float"}, "double": {"double", "float"}, "ptr": {"unsigned long", "unsigned"},
}

// guessType returns a node for the source type that one of LLVM's most likely stands for. Integers have lost their signs.
func guessType(m *llvm.Module, t *llvm.Type) string {
	if basic, ok := basicTypes[t.Name]; ok {
		return fmt.Sprintf("!DIBasicType(name: %q, size: %d, encoding: DW_ATE_%s)", basic.name, t.Bits, basic.encoding)
	}
	switch t.Kind {
	case llvm.Array, llvm.Vector:
		return arrayOf(guessType(m, t.Elem), cmp.Or(t.Len, -1))
	case llvm.Struct:
		return guessStruct(m, t)
	}
	return arrayOf(`!DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)`, t.Size)
}

// guessStruct finds the description of a struct, which there is if other code uses it, or else makes up its members' names.
func guessStruct(m *llvm.Module, t *llvm.Type) string {
	_, name, _ := strings.Cut(t.Name, ".") // as in %struct.space::name.1
	name, _, _ = strings.Cut(unqualified(name), ".")
	matches := map[string]string{} // each file that was linked may have a copy
	for node, s := range m.Structs() {
		if base, _, _ := strings.Cut(s.Name, "<"); base == name && s.Bits == 8*t.Size {
			matches[s.Name] = max(matches[s.Name], "!"+node)
		}
	}
	if len(matches) == 1 {
		return slices.Collect(maps.Values(matches))[0]
	}
	members := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		member := fmt.Sprint("member", i)
		if len(members) <= 4 && strings.HasSuffix(name, fmt.Sprint(len(members))) { // float2 and its kin
			member = "xyzw"[i : i+1]
		}
		members[i] = fmt.Sprintf("!DIDerivedType(tag: DW_TAG_member, name: %q, baseType: %s, size: %d, offset: %d)",
			member, guessType(m, field), 8*field.Size, 8*t.Offsets[i])
	}
	return fmt.Sprintf("!DICompositeType(tag: DW_TAG_structure_type, name: %s, size: %d, elements: !{%s})",
		llvm.Quote(name), 8*t.Size, strings.Join(members, ", "))
}

func arrayOf(element string, count int64) string {
	return fmt.Sprintf("!DICompositeType(tag: DW_TAG_array_type, baseType: %s, elements: !{!DISubrange(count: %d)})", element, count)
}
