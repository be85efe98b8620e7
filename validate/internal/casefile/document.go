package casefile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// document is a TOML file and the first error found in it.
type document struct {
	file       string
	lineStarts []int
	err        *diag.Diagnostic
	spent      int // see maxValues
}

// place is where a value, and each value in it, is written. The decoder does not keep that.
type place struct {
	offset   int
	keys     map[string]*place
	elements []*place
}

func parseDocument(file string, text []byte) (node, error) {
	text = withValidComments(text)
	values := map[string]any{}
	if err := toml.Unmarshal(text, &values); err != nil {
		return node{}, syntaxError(file, text, err)
	}
	d := &document{file: file, lineStarts: []int{0}}
	for at, b := range text {
		if b == '\n' {
			d.lineStarts = append(d.lineStarts, at+1)
		}
	}
	return node{document: d, key: "the file", value: values, place: locate(text)}, nil
}

func syntaxError(file string, text []byte, err error) error {
	pos, message := parallel.Pos{File: file}, strings.TrimPrefix(err.Error(), "toml: ")
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		pos.Line, pos.Col = located.Position()
		line := bytes.SplitN(text, []byte("\n"), pos.Line+1)[pos.Line-1]
		// Text pasted from a page brings curly quotes and no-break spaces, of which the decoder names only the first byte.
		if c, _ := utf8.DecodeRune(line[min(pos.Col-1, len(line)):]); c >= utf8.RuneSelf && c != utf8.RuneError {
			message = fmt.Sprintf("unexpected character %#U; outside strings and comments, use ASCII", c)
		}
	}
	if strings.Contains(message, "out of range") || strings.Contains(message, "too large") {
		message += `; write an integer above 2^63 - 1 as a string, such as "0xffffffffffffffff"`
	}
	return diag.Errorf(pos, "%s", message)
}

// withValidComments replaces bytes that are not UTF-8 after a #, so that Latin-1 comments do no harm.
func withValidComments(text []byte) []byte {
	var clean []byte
	for line := range bytes.Lines(text) {
		code := len(line)
		if at := bytes.IndexByte(line, '#'); at >= 0 {
			code = at
		}
		clean = append(append(clean, line[:code]...), bytes.ToValidUTF8(line[code:], []byte("\ufffd"))...)
	}
	return clean
}

func (d *document) position(offset int) parallel.Pos {
	line, _ := slices.BinarySearch(d.lineStarts, offset+1)
	return parallel.Pos{File: d.file, Line: line, Col: offset - d.lineStarts[line-1] + 1}
}

// locate returns the places in a valid document.
func locate(text []byte) *place {
	var parser unstable.Parser
	parser.Reset(text)
	root := &place{}
	for table := root; parser.NextExpression(); {
		switch n := parser.Expression(); n.Kind {
		case unstable.Table:
			table, _ = root.descend(n)
		case unstable.ArrayTable:
			list, offset := root.descend(n)
			table = &place{offset: offset}
			list.elements = append(list.elements, table)
		case unstable.KeyValue:
			table.addPair(n)
		}
	}
	return root
}

// descend follows a dotted key, through the last table of any list on the way, and returns where the key is too.
func (p *place) descend(n *unstable.Node) (found *place, offset int) {
	for keys := n.Key(); keys.Next(); {
		if len(p.elements) > 0 {
			p = p.elements[len(p.elements)-1]
		}
		if p.keys == nil {
			p.keys = map[string]*place{}
		}
		key := string(keys.Node().Data)
		if offset = int(keys.Node().Raw.Offset); p.keys[key] == nil {
			p.keys[key] = &place{offset: offset}
		}
		p = p.keys[key]
	}
	return p, offset
}

func (p *place) addPair(pair *unstable.Node) {
	value, _ := p.descend(pair)
	value.addContents(pair.Value())
}

func (p *place) addContents(value *unstable.Node) {
	for children := value.Children(); children.Next(); {
		child := children.Node()
		if value.Kind == unstable.InlineTable {
			p.addPair(child)
			continue
		}
		element := &place{offset: max(int(child.Raw.Offset), p.offset)}
		element.addContents(child)
		p.elements = append(p.elements, element)
	}
}
