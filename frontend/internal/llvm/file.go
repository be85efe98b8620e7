package llvm

import (
	"iter"
	"strings"
)

// Span is a range of bytes in a File.
type Span struct{ Start, End int }

// Empty reports whether the span holds no text.
func (s Span) Empty() bool { return s.Start == s.End }

// File is LLVM text that has only been cut into its top-level statements. That is quick, and works on anything that
// clang prints. A statement is parsed when it is asked about.
type File struct {
	Source  string        // the path of the file that it was compiled from
	Symbols []*Definition // in the order written

	text     string
	byName   map[string]*Definition
	types    map[string]Span // what follows the name of each struct
	others   []Span          // attribute groups and the like
	metadata Span            // from the first node to the last
	nodes    map[string]Span // made on first use
}

// Definition is the statement that defines or declares a function, a variable or an alias.
type Definition struct {
	Name     string
	Span     Span // with a function's body
	Func     bool
	External bool // it is only declared
}

// Open reads the outline of a module.
func Open(text []byte) *File {
	f := &File{text: string(text), byName: map[string]*Definition{}, types: map[string]Span{}}
	for at := 0; at < len(f.text); {
		at = f.outline(f.lineFrom(at)) + 1
	}
	return f
}

// outline files away the statement that starts with a line, and returns where it ends.
func (f *File) outline(line Span) (end int) {
	switch text := f.Text(line); {
	case text == "" || text[0] == ';':
	case text[0] == '!':
		if f.metadata.Empty() {
			f.metadata.Start = line.Start
		}
		f.metadata.End = line.End
	case text[0] == '%':
		length, _ := nameLength(text[1:])
		f.types[decodeName(text[1:1+length])] = Span{line.Start + 1 + length, line.End}
	case text[0] == '@', strings.HasPrefix(text, "declare "):
		f.addSymbol(line)
	case strings.HasPrefix(text, "define "):
		if length := strings.Index(f.text[line.Start:], "\n}"); length >= 0 {
			line.End = f.lineFrom(line.Start + length + 1).End
		} else {
			line.End = len(f.text)
		}
		f.addSymbol(line)
	case strings.HasPrefix(text, "source_filename "):
		for _, quoted := range f.skim(line) {
			f.Source = f.nameAt(quoted)
		}
	default:
		f.others = append(f.others, line)
	}
	return line.End
}

func (f *File) addSymbol(statement Span) {
	for own := range f.mentions(statement) {
		text, rest := f.Text(statement), f.text[own.Span.End:statement.End]
		d := &Definition{
			Name: own.Name, Span: statement, Func: text[0] != '@',
			External: strings.HasPrefix(text, "declare ") ||
				strings.HasPrefix(rest, " = external ") || strings.HasPrefix(rest, " = extern_weak "),
		}
		f.Symbols, f.byName[d.Name] = append(f.Symbols, d), d
		return
	}
	f.others = append(f.others, statement) // for Parse to refuse
}

// lineFrom returns the rest of a line, without its line feed.
func (f *File) lineFrom(start int) Span {
	if length := strings.IndexByte(f.text[start:], '\n'); length >= 0 {
		return Span{start, start + length}
	}
	return Span{start, len(f.text)}
}

// Text returns a part of the file as it is written.
func (f *File) Text(s Span) string { return f.text[s.Start:s.End] }

// Lookup returns the statement of a symbol, or nil.
func (f *File) Lookup(name string) *Definition { return f.byName[name] }

// Token is a symbol or a string, where it stands. Its name has no sigil, quotes or escapes.
type Token struct {
	Name string
	Span Span
}

// Uses visits the symbols that a function's body or a variable's initial value refers to, in the order written.
func (f *File) Uses(d *Definition) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		own := true
		for mention := range f.mentions(d.Span) {
			if !own && !yield(mention) {
				return
			}
			own = false
		}
	}
}

// Literal returns the first string in a variable's initial value. Its span is that of the quoted part.
func (f *File) Literal(d *Definition) (literal Token, ok bool) {
	for literal := range f.tokensAfter('c', d.Span) {
		return literal, true
	}
	return Token{}, false
}

// MetadataStrings visits the strings that are elements of metadata nodes. Their spans are those of the quoted parts.
func (f *File) MetadataStrings() iter.Seq[Token] { return f.tokensAfter('!', f.metadata) }

// mentions visits the symbols in some text. Their spans include the @.
func (f *File) mentions(within Span) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := range f.tokensAfter('@', within) {
			if t.Span.Start--; !yield(t) {
				return
			}
		}
	}
}

func (f *File) tokensAfter(prefix byte, within Span) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for before, name := range f.skim(within) {
			if before == prefix && !yield(Token{f.nameAt(name), name}) {
				return
			}
		}
	}
}

func (f *File) nameAt(s Span) string { return decodeName(f.Text(s)) }

// skim visits the names of symbols and whatever is quoted, each with the byte before it. It passes over all else,
// which makes it much quicker than the scanner.
func (f *File) skim(within Span) iter.Seq2[byte, Span] {
	return func(yield func(byte, Span) bool) {
		for at := within.Start; at < within.End; {
			skipped := strings.IndexAny(f.text[at:within.End], `@";`)
			if skipped < 0 {
				return
			}
			switch at += skipped; f.text[at] {
			case ';':
				at = f.lineFrom(at).End
				continue
			case '@':
				at++
			}
			length, _ := nameLength(f.text[at:within.End])
			if !yield(f.text[max(at-1, 0)], Span{at, at + length}) {
				return
			}
			at += length
		}
	}
}

// Call parses the call or invoke whose callee is the given use. It returns nil for any other use, and for a call with
// arguments that this package does not know.
func (f *File) Call(callee Token) *Instr {
	var unknown error
	defer recoverSyntaxError(&unknown)
	p := newParser(f)
	p.seek(Span{strings.LastIndexByte(f.text[:callee.Span.Start], '\n') + 1, len(f.text)})
	p.scanStatement()
	if in := p.parseInstr(); in.Callee != nil && in.Callee.Span == callee.Span {
		return in
	}
	return nil
}

// Linkage returns the keywords before a function's result type.
func (f *File) Linkage(d *Definition) []string {
	p := newParser(f)
	p.seek(f.lineFrom(d.Span.Start))
	p.scanStatement()
	p.next() // define or declare
	return p.parseWords()
}

// Global parses a variable. It returns nil for an alias, and for a value that this package does not know.
func (f *File) Global(d *Definition) *Global {
	var unknown error
	defer recoverSyntaxError(&unknown)
	return newParser(f).parseGlobal(d)
}
