package llvm

import (
	"fmt"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	wordToken               // a keyword, number or label
	stringToken             // "text"
	localToken              // %name
	symbolToken             // @name
	metadataToken           // !name, or a lone !
	groupToken              // #name
	markToken               // punctuation
)

// token is one lexeme. Its text has no sigil, quotes or escapes.
type token struct {
	kind tokenKind
	text string
	span Span
}

func (t token) equals(kind tokenKind, text string) bool { return t.kind == kind && t.text == text }

func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == markToken) && t.text == text
}

// SyntaxError is text that is not LLVM as this package knows it.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d of the LLVM text: %s", e.Line, e.Message)
}

// scanner splits text into statements, and offers the tokens of the current one. Faults panic with a *SyntaxError.
type scanner struct {
	text   string
	rest   Span    // what is still to be read
	line   Span    // the last that was read
	tokens []token // what is left of the statement
	last   Span    // of the token that was taken last
	buffer []token
	depth  int
}

// maxNesting bounds the recursion over types and constants.
const maxNesting = 1000

var sigils = [256]tokenKind{'%': localToken, '@': symbolToken, '!': metadataToken, '#': groupToken}

var wordBytes = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+$._" {
		table[c] = true
	}
	return table
}()

func (s *scanner) errorf(format string, args ...any) *SyntaxError {
	return &SyntaxError{1 + strings.Count(s.text[:s.line.Start], "\n"), fmt.Sprintf(format, args...)}
}

// seek makes the scanner read a part of its text.
func (s *scanner) seek(part Span) { s.rest = part }

func (s *scanner) nextLine() Span {
	s.line = s.rest
	if length := strings.IndexByte(s.text[s.rest.Start:s.rest.End], '\n'); length >= 0 {
		s.line.End = s.line.Start + length
	}
	s.rest.Start = min(s.line.End+1, s.rest.End)
	return s.line
}

func (s *scanner) nextLineStartsWith(prefix string) bool {
	return strings.HasPrefix(strings.TrimLeft(s.text[s.rest.Start:s.rest.End], " "), prefix)
}

// scanStatement reads one line, and more while a square bracket is open or an invoke goes on.
func (s *scanner) scanStatement() {
	s.buffer = s.buffer[:0]
	for open := s.scanLine(s.nextLine()); open > 0 && !s.rest.Empty() || s.nextLineStartsWith("to label "); {
		open += s.scanLine(s.nextLine())
	}
	s.tokens = s.buffer
}

// statement returns the span of the current statement, which must have a token.
func (s *scanner) statement() Span {
	return Span{s.buffer[0].span.Start, s.buffer[len(s.buffer)-1].span.End}
}

// scanLine appends the line's tokens to the buffer, and returns how many more square brackets it opens than closes.
func (s *scanner) scanLine(line Span) (open int) {
	for rest := s.text[line.Start:line.End]; rest != "" && rest[0] != ';'; {
		start, t := line.End-len(rest), token{kind: markToken, text: rest[:1]}
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\r':
			rest = rest[1:]
			continue
		case c == '"':
			t.kind = stringToken
			t.text, rest = s.cutName(rest)
		case c == '!' && strings.HasPrefix(rest, `!"`):
			t, rest = token{kind: metadataToken}, rest[1:]
		case sigils[c] != endToken:
			t.kind = sigils[c]
			t.text, rest = s.cutName(rest[1:])
		case wordBytes[c]:
			t.kind = wordToken
			t.text, rest = s.cutName(rest)
		default:
			rest = rest[1:]
			open += strings.Count(t.text, "[") - strings.Count(t.text, "]")
		}
		t.span = Span{start, line.End - len(rest)}
		s.buffer = append(s.buffer, t)
	}
	return open
}

// cutName splits off the word or quoted string that text starts with.
func (s *scanner) cutName(text string) (name, rest string) {
	length, ends := nameLength(text)
	if !ends {
		panic(s.errorf("a string does not end"))
	}
	return decodeName(text[:length]), text[length:]
}

// nameLength measures the word or quoted string that text starts with. A string that does not end takes all of text.
func nameLength(text string) (length int, ends bool) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		if length = strings.IndexByte(quoted, '"'); length < 0 {
			return len(text), false
		}
		return length + 2, true
	}
	for length < len(text) && wordBytes[text[length]] {
		length++
	}
	return length, true
}

func decodeName(written string) string {
	if quoted, ok := strings.CutPrefix(written, `"`); ok {
		return unescape(strings.TrimSuffix(quoted, `"`))
	}
	return written
}

// unescape decodes what stands between the quotes of a string.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if strings.HasPrefix(text[i:], `\\`) {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(code)
				i += 2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

func (s *scanner) ahead(distance int) token {
	if distance < len(s.tokens) {
		return s.tokens[distance]
	}
	return token{}
}

func (s *scanner) peek() token         { return s.ahead(0) }
func (s *scanner) at(text string) bool { return s.peek().is(text) }
func (s *scanner) atEnd() bool         { return len(s.tokens) == 0 }

func (s *scanner) next() token {
	if s.atEnd() {
		panic(s.errorf("the statement ends too soon"))
	}
	t := s.tokens[0]
	s.tokens, s.last = s.tokens[1:], t.span
	return t
}

// since returns the span from an offset to the end of the token that was taken last.
func (s *scanner) since(start int) Span { return Span{start, s.last.End} }

func (s *scanner) accept(text string) bool {
	found := s.at(text)
	if found {
		s.next()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		panic(s.errorf("want %q, have %q", text, s.peek().text))
	}
}

func (s *scanner) take(kind tokenKind) string {
	t := s.next()
	if t.kind != kind {
		panic(s.errorf("unexpected %q", t.text))
	}
	return t.text
}

func (s *scanner) parseCount() int64 {
	text := s.take(wordToken)
	n, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		panic(s.errorf("want a number, have %q", text))
	}
	return int64(n)
}

// list calls item for each of the comma-separated items before closer, and takes that.
func (s *scanner) list(closer string, item func()) {
	for first := true; !s.accept(closer); first = false {
		if !first {
			s.expect(",")
		}
		item()
	}
}

// skipGroup skips the parentheses that come next, if any, with all that they hold.
func (s *scanner) skipGroup() {
	if !s.accept("(") {
		return
	}
	for open := 1; open > 0; {
		if t := s.next(); t.is("(") {
			open++
		} else if t.is(")") {
			open--
		}
	}
}

// nest counts one level of recursion, until the function that it returns is called.
func (s *scanner) nest() func() {
	if s.depth++; s.depth > maxNesting {
		panic(s.errorf("types or constants are nested more than %d deep", maxNesting))
	}
	return func() { s.depth-- }
}
