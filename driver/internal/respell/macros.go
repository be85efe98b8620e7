package respell

import (
	"slices"

	"gpu2cpu/internal/lazy"
)

// A program may define a macro such as Value or warps before it includes one of our headers, as long as NVIDIA's header
// does not use that name. A header that fails to parse is read again with no macro in effect for its ordinary names.

// mayBeNeeded matches the names that a header may mean as macros: reserved ones, constants, and CUDA's own.
var mayBeNeeded = lazy.Regexp(`^(_|[A-Z\d_]{3,}$|cuda|(assert|defined)$)`)

// hideMacros reports whether it changed a header.
func hideMacros(errors []*diagnostic, open Open) (changed bool) {
	for _, d := range errors {
		header := open(d.places[len(d.places)-1].path)
		if header != nil && header.ours && header.hidden == nil && d.note("in instantiation of", "called by").places == nil {
			header.hidden, changed = header.ordinaryNames(), true
		}
	}
	return changed
}

func (f *File) ordinaryNames() []string {
	f.read()
	names, defined := []string{}, map[string]bool{}
	for c := (cursor{f.tokens, 0}); c.valid(); c = c.step(1) {
		if name := c.token().text; c.step(-1).is("define") {
			defined[name] = true
		} else if c.isName() && !mayBeNeeded().MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return defined[name] })
}
