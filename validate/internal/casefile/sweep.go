package casefile

import (
	"slices"
	"strings"
)

// point is one value for each name of a sweep, in the order in which the names are written.
type point []node

// parseSweep takes a table of lists, which gives every combination, or a list of such tables. One value may stand for
// a list of one. With no sweep there is one point, which has no names.
func parseSweep(n node) []point {
	tables := n.oneOrMore()
	if tables == nil {
		n.fail("%s is empty", n.key)
	}
	var all []point
	for _, table := range tables {
		points := []point{nil}
		for _, name := range table.keysAsWritten() {
			choices := parseChoices(table.get(name))
			if len(all)+len(points)*len(choices) > MaxCases {
				n.fail("%s has more than %d combinations", n.key, MaxCases)
				return nil
			}
			var longer []point
			for _, p := range points {
				for _, choice := range choices {
					n.spend(len(p))
					longer = append(longer, append(slices.Clip(p), choice))
				}
			}
			if points = longer; n.err != nil {
				return nil
			}
		}
		all = append(all, points...)
	}
	return all
}

func parseChoices(n node) []node {
	choices := n.oneOrMore()
	if choices == nil {
		n.fail("%s has no values", n.key)
	}
	for _, choice := range choices {
		if !isPlain(choice.value) {
			choice.fail("a value of %s is a number, a word or a list of those", n.key)
		}
	}
	return choices
}

func isPlain(value any) bool {
	switch v := value.(type) {
	case int64, float64, bool, string:
		return true
	case []any:
		return !slices.ContainsFunc(v, func(element any) bool { return !isPlain(element) })
	}
	return false
}

// scope returns the point's names within another scope, which is also where their own expressions look.
func (p point) scope(outer *scope) *scope {
	s := &scope{outer: outer, names: map[string]*definition{}, interpolates: p != nil || outer != nil && outer.interpolates}
	for _, n := range p {
		s.names[n.key] = &definition{node: n.in(outer), isWord: true}
	}
	return s
}

// String returns what follows a case's name, such as "[n=100,T=float]".
func (p point) String() string {
	if p == nil {
		return ""
	}
	var pairs []string
	for _, n := range p {
		pairs = append(pairs, n.key+"="+spell(n.value))
	}
	return "[" + strings.Join(pairs, ",") + "]"
}
