package coverage

import (
	"strings"

	"gpu2cpu/internal/lazy"
)

// source holds the lines of a file by their numbers.
type source []sourceLine

// sourceLine says where a line has code. Comments, brackets and directives other than #define are none.
type sourceLine struct {
	code        string // as bareCode leaves it
	first, last int    // columns, or 0 if it has none
	inDefine    bool   // it is part of a #define
	group       int    // the line of the innermost #if or #else that it is under, or 0
}

// isSurelyPartOf reports whether a line within a function is code of its own, whatever the preprocessor skips.
func (l sourceLine) isSurelyPartOf(opening sourceLine) bool {
	return l.first != 0 && l.inDefine == opening.inDefine && l.group == opening.group
}

// headOf returns the code between the last statement or brace and a place.
func (s source) headOf(at place) (head string) {
	for number := at.line; number > 0; number-- {
		code := s[number].code
		if number == at.line {
			code = code[:min(at.column-1, len(code))]
		}
		end := strings.LastIndexAny(code, ";{}")
		if head = code[end+1:] + " " + head; end >= 0 {
			break
		}
	}
	return head
}

// bodyFrom returns the first pair of braces, from a place on, that is outside parentheses.
func (s source) bodyFrom(from place) (body span, found bool) {
	parentheses, braces := 0, 0
	for number := from.line; number < len(s); number++ {
		for i, c := range s[number].code {
			switch {
			case number == from.line && i+1 < from.column:
			case c == '(':
				parentheses++
			case c == ')':
				parentheses--
			case parentheses > 0:
			case c == '{':
				if braces++; braces == 1 {
					body.start = place{number, i + 1}
				}
			case c == '}':
				if braces--; braces == 0 {
					return span{body.start, place{number, i + 2}}, true
				}
			}
		}
	}
	return body, false
}

var lambdaHead = lazy.Regexp(`([=(,]|\breturn)\s*\[[^\[\]]*\][^=]*$`)

// lambdasIn returns the bodies of the lambdas within a span.
func (s source) lambdasIn(outer span) (bodies []span) {
	for number := outer.start.line; number <= outer.end.line; number++ {
		for i, c := range s[number].code {
			at := place{number, i + 1}
			if c != '{' || at.compare(outer.start) <= 0 || !lambdaHead().MatchString(s.headOf(at)) {
				continue
			}
			if body, found := s.bodyFrom(at); found && body.end.compare(outer.end) <= 0 {
				bodies = append(bodies, body)
			}
		}
	}
	return bodies
}

func scanSource(text string) source {
	lines, groups := source{{}}, []int{0}
	var directive string
	for code := range strings.Lines(bareCode(text)) {
		code = strings.TrimRight(code, " \t\n")
		if rest, ok := strings.CutPrefix(strings.TrimLeft(code, " \t"), "#"); ok && directive == "" {
			directive = "#" + strings.TrimLeft(rest, " \t")
			if len(groups) > 1 && (strings.HasPrefix(directive, "#el") || strings.HasPrefix(directive, "#endif")) {
				groups = groups[:len(groups)-1]
			}
			if strings.HasPrefix(directive, "#if") || strings.HasPrefix(directive, "#el") {
				groups = append(groups, len(lines))
			}
		}
		line := sourceLine{code: code, inDefine: strings.HasPrefix(directive, "#define"), group: groups[len(groups)-1]}
		if directive == "" || line.inDefine {
			isCode := func(r rune) bool { return !strings.ContainsRune(" \t\f\v{}();,\\", r) }
			line.first, line.last = 1+strings.IndexFunc(code, isCode), 1+strings.LastIndexFunc(code, isCode)
		}
		if lines = append(lines, line); !strings.HasSuffix(code, `\`) {
			directive = ""
		}
	}
	return lines
}

// bareCode puts spaces in the place of comments, and of all that is between quotes.
func bareCode(text string) string {
	blanked := []byte(text)
	blank := func(from, to int) {
		for i := from; i < to; i++ {
			if text[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	for at, length := 0, 0; at < len(text); at += length {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "//"):
			length = lengthThrough(rest, 2, "\n")
			blank(at, at+length)
		case strings.HasPrefix(rest, "/*"):
			length = lengthThrough(rest, 2, "*/")
			blank(at, at+length)
		case rest[0] == '"' || rest[0] == '\'' && !separatesDigits(text[:at]):
			length = literalLength(rest)
			blank(at+1, at+length-1)
		default:
			length = 1
		}
	}
	return string(blanked)
}

// separatesDigits reports whether a quote that follows some text is part of a number.
func separatesDigits(before string) bool {
	word := before[len(strings.TrimRight(before, "0123456789abcdefxABCDEFX'")):]
	return word != "" && word[0] >= '0' && word[0] <= '9'
}

func lengthThrough(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// literalLength returns the length of the string or character that text starts with. It is 1 for a quote that its line
// does not close.
func literalLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 1
}
