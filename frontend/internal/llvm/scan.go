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
}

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
	rest   string
	line   int
	tokens []token // what is left of the statement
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
	return &SyntaxError{s.line, fmt.Sprintf(format, args...)}
}

func (s *scanner) nextLine() string {
	line, rest, _ := strings.Cut(s.rest, "\n")
	s.rest = rest
	s.line++
	return line
}

// scanStatement reads one line, and more while a square bracket is open.
func (s *scanner) scanStatement() {
	s.buffer = s.buffer[:0]
	for open := s.scanLine(s.nextLine()); open > 0 && s.rest != ""; {
		open += s.scanLine(s.nextLine())
	}
	s.tokens = s.buffer
}

// scanLine appends the line's tokens to the buffer, and returns how many more square brackets it opens than closes.
func (s *scanner) scanLine(line string) (open int) {
	for line != "" && line[0] != ';' {
		t := token{kind: markToken, text: line[:1]}
		switch c := line[0]; {
		case c == ' ' || c == '\t' || c == '\r':
			line = line[1:]
			continue
		case c == '"':
			t.kind = stringToken
			t.text, line = s.cutName(line)
		case c == '!' && strings.HasPrefix(line, `!"`):
			t, line = token{kind: metadataToken}, line[1:]
		case sigils[c] != endToken:
			t.kind = sigils[c]
			t.text, line = s.cutName(line[1:])
		case wordBytes[c]:
			t.kind = wordToken
			t.text, line = s.cutName(line)
		default:
			line = line[1:]
			open += strings.Count(t.text, "[") - strings.Count(t.text, "]")
		}
		s.buffer = append(s.buffer, t)
	}
	return open
}

// cutName splits off the word or quoted string that text starts with.
func (s *scanner) cutName(text string) (name, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		if name, rest, ok = strings.Cut(quoted, `"`); !ok {
			panic(s.errorf("a string does not end"))
		}
		return Unescape(name), rest
	}
	end := 0
	for end < len(text) && wordBytes[text[end]] {
		end++
	}
	return text[:end], text[end:]
}

// Unescape decodes what stands between the quotes of a string.
func Unescape(text string) string {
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
	s.tokens = s.tokens[1:]
	return t
}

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
