package casefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gpu2cpu/internal/lazy"
)

// scope gives names their values: those of a sweep, of a case's args, or of one round of a launch's each.
type scope struct {
	outer *scope
	names map[string]*definition
	// interpolates says that {NAME} in a string stands for a value. Version 1 has no such scope.
	interpolates bool
}

// definition is a name's node, which is evaluated once, on first use. So names may refer to each other in any order.
type definition struct {
	node
	value      *Value
	isWord     bool // a string is text in {NAME}, such as a type, and an expression only where a value is wanted
	evaluating bool
	mentioned  bool
}

// define returns a scope within s that has the keys of a table as its names.
func (s *scope) define(table node) *scope {
	inner := &scope{outer: s, names: map[string]*definition{}, interpolates: s != nil && s.interpolates}
	for _, name := range table.keys() {
		inner.names[name] = &definition{node: table.get(name).in(inner)}
	}
	return inner
}

// find returns the innermost definition of a name. Within its own, a name means the outer one, if there is any.
func (s *scope) find(name string) *definition {
	if s == nil {
		return nil
	}
	if own := s.names[name]; own != nil && !own.evaluating {
		return own
	}
	return cmp.Or(s.outer.find(name), s.names[name])
}

func (s *scope) visible() []string {
	if s == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(s.outer.visible(), maps.Keys(s.names)))))
}

func (d *definition) evaluate() *Value {
	if d.value != nil {
		return d.value
	}
	d.evaluating = true
	value := d.parseValue(d.key)
	if d.evaluating = false; d.err == nil {
		d.value = value
	}
	return value
}

func (n node) in(s *scope) node {
	n.scope = s
	return n
}

// lookUp returns the value of a name that n mentions.
func (n node) lookUp(name string) *Value {
	switch d := n.scope.find(name); {
	case n.err != nil:
	case d == nil:
		n.fail("%s: nothing is named %q%s", n.key, name, Suggest(name, n.scope.visible()))
	case d.evaluating:
		n.fail("%s depends on itself", name)
	default:
		d.mentioned = true
		value := d.evaluate()
		n.spend(value.size)
		return value
	}
	return &Value{Number: int64(1)}
}

var (
	identifier  = lazy.Regexp(`^[\pL_][\pL\d_]*$`)
	placeholder = lazy.Regexp(`\{[\pL_][\pL\d_]*\}`)
)

func (n node) interpolate(text string) string {
	if n.scope == nil || !n.scope.interpolates {
		return text
	}
	return placeholder().ReplaceAllStringFunc(text, func(match string) string {
		name := match[1 : len(match)-1]
		if d := n.scope.find(name); d != nil && d.isWord {
			d.mentioned = true
			return spell(d.node.value)
		}
		value := n.lookUp(name)
		if value.Number == nil {
			n.fail("%s: %s is not a number or a word", n.key, name)
		}
		return spell(value.Number)
	})
}

// spell returns a value of a sweep as it appears in names: a list is like 16x8.
func spell(value any) string {
	switch v := value.(type) {
	case []any:
		var words []string
		for _, element := range v {
			words = append(words, spell(element))
		}
		return strings.Join(words, "x")
	case float64:
		if text := fmt.Sprint(v); !strings.ContainsAny(text, ".eIN") { // it may go into C++
			return text + ".0"
		}
	}
	return fmt.Sprint(value)
}
