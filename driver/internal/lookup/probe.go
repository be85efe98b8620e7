package lookup

import (
	"slices"
	"strings"
)

// prober finds the names that __has_include is asked for. It follows the two usual detours: a macro that stands for a
// name, and a macro that passes its argument on, as in `#define HAS(x) __has_include(x)`.
type prober struct {
	directives []directive
	macros     map[string][]string // the bodies of each macro; a function-like one starts with its parameters
	followed   Set                 // the operators and macros seen so far
	names      Set
	folders    Set // of the files that ask, beside which a quoted name is looked for first
}

type directive struct{ text, folder string }

// probes returns the names and the askers' folders, or false if some name cannot be told without the preprocessor.
func probes(directives []directive) (names, folders Set, ok bool) {
	p := prober{directives: directives, macros: map[string][]string{}, followed: Set{}, names: Set{}, folders: Set{}}
	for _, d := range directives {
		if name, body, ok := d.definition(); ok {
			p.macros[name] = append(p.macros[name], body)
		}
	}
	ok = p.operator("__has_include") && p.operator("__has_include_next") && p.operator("__has_embed")
	return p.names, p.folders, ok
}

func (d directive) definition() (name, body string, ok bool) {
	keyword, rest := identifier(d.text)
	name, body = identifier(rest)
	return name, body, keyword == "define"
}

// operator follows every use of something that looks for the file named by its operand.
func (p *prober) operator(name string) bool {
	if p.followed[name] {
		return true
	}
	p.followed.Add(name)
	for _, d := range p.directives {
		if !strings.Contains(d.text, name) {
			continue
		}
		macro, text, defines := d.definition()
		if !defines {
			macro, text = "", d.text
		}
		for _, after := range following(text, name) {
			p.folders.Add(d.folder)
			if !p.use(macro, text, after) {
				return false
			}
		}
	}
	return true
}

// use takes the text after an operator, in the body of a macro or else in a condition.
func (p *prober) use(macro, body, after string) bool {
	operand, called := strings.CutPrefix(after, "(")
	if !called {
		// Either defined(__has_include), or another name for it.
		return macro == "" || strings.HasPrefix(after, ")") || p.operator(macro)
	}
	operand = strings.TrimSpace(operand)
	if macro == "" {
		return p.operand(operand)
	}
	// The folder that counts is that of the file which expands the macro.
	for _, d := range p.directives {
		if strings.Contains(d.text, macro) {
			p.folders.Add(d.folder)
		}
	}
	list, isFunction := strings.CutPrefix(body, "(")
	list, _, _ = strings.Cut(list, ")")
	parameters := words(strings.Replace(list, "...", " __VA_ARGS__", 1))
	operand, _, _ = strings.Cut(operand, ")")
	switch {
	case !isFunction || strings.Contains(list, "("):
	case len(parameters) == 1 && parameters[0] == strings.TrimSpace(operand):
		return p.operator(macro)
	case slices.ContainsFunc(words(operand), func(word string) bool { return slices.Contains(parameters, word) }):
		return false
	}
	return p.operand(operand)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !inIdentifier(c) })
}

// operand adds every name that text may expand to.
func (p *prober) operand(text string) bool {
	if name, ok := headerName(text); ok {
		p.names.Add(name)
		return true
	}
	macro, rest := identifier(text)
	if macro == "" || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "##") {
		return text == ""
	}
	if p.followed[macro] {
		return true
	}
	p.followed.Add(macro)
	return !slices.ContainsFunc(p.macros[macro], func(body string) bool { return !p.operand(body) })
}

// following returns the text after each occurrence of an identifier.
func following(text, name string) (rests []string) {
	for {
		start := strings.IndexFunc(text, inIdentifier)
		if start < 0 {
			return rests
		}
		var word string
		if word, text = identifier(text[start:]); word == name {
			rests = append(rests, text)
		}
	}
}
