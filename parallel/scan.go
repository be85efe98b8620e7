package parallel

import (
	"fmt"
	"strconv"
	"strings"
)

// SyntaxError is a fault in the text form.
type SyntaxError struct {
	Pos     Pos
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Message) }

// scanner cuts the text form into tokens: words and numbers, quoted strings, line ends and single punctuation
// marks. It reports faults by panicking with a *SyntaxError, which Parse recovers.
type scanner struct {
	text      string
	offset    int // just after token
	token     string
	pos       Pos // of token
	lineStart int
}

const endOfText = ""

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || c == '$'
}

func (s *scanner) fail(format string, args ...any) {
	panic(&SyntaxError{s.pos, fmt.Sprintf(format, args...)})
}

func (s *scanner) unexpected(want string) {
	switch s.token {
	case endOfText:
		s.fail("expected %s, found the end of the file", want)
	case "\n":
		s.fail("expected %s, found the end of the line", want)
	}
	s.fail("expected %s, found %q", want, s.token)
}

// next returns the current token and moves to the one after it.
func (s *scanner) next() string {
	current := s.token
	if current == "\n" {
		s.pos.Line++
		s.lineStart = s.offset
	}
	rest := strings.TrimLeft(s.text[s.offset:], " \t\r")
	if strings.HasPrefix(rest, ";") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(comment):]
	}
	start := len(s.text) - len(rest)
	s.pos.Col = start - s.lineStart + 1
	s.token = rest[:s.tokenLength(rest)]
	s.offset = start + len(s.token)
	return current
}

func (s *scanner) tokenLength(rest string) int {
	switch {
	case rest == "":
		return 0
	case rest[0] == '"':
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			s.fail("malformed string")
		}
		return len(quoted)
	case !isWordByte(rest[0]) && rest[0] != '-':
		return 1
	}
	n := 1
	for n < len(rest) && (isWordByte(rest[n]) || rest[n-1] == 'e' && (rest[n] == '+' || rest[n] == '-')) {
		n++
	}
	return n
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.unexpected(strconv.Quote(token))
	}
}

func (s *scanner) skipBlankLines() {
	for s.token == "\n" {
		s.next()
	}
}

// acceptKey consumes `key=` if that comes next.
func (s *scanner) acceptKey(key string) bool {
	if s.token != key || !strings.HasPrefix(s.text[s.offset:], "=") {
		return false
	}
	s.next()
	s.next()
	return true
}

func (s *scanner) word() string {
	if s.token == endOfText || !isWordByte(s.token[0]) {
		s.unexpected("a name")
	}
	return s.next()
}

func (s *scanner) atString() bool { return strings.HasPrefix(s.token, `"`) }

func (s *scanner) quoted() string {
	text, err := strconv.Unquote(s.token)
	if err != nil {
		s.unexpected("a string")
	}
	s.next()
	return text
}

func (s *scanner) integer() int64 {
	n, err := strconv.ParseInt(s.token, 0, 64)
	if err != nil {
		s.unexpected("an integer")
	}
	s.next()
	return n
}

// setting reads `key=N`, which is 0 when left out.
func (s *scanner) setting(key string) int64 {
	if s.acceptKey(key) {
		return s.integer()
	}
	return 0
}

func (s *scanner) integers() []int {
	s.expect("[")
	list := []int{}
	for !s.accept("]") {
		list = append(list, int(s.integer()))
	}
	return list
}

func (s *scanner) symbol() string {
	s.expect("@")
	if s.atString() {
		return s.quoted()
	}
	return s.word()
}
