package respell

import (
	"bytes"

	"gpu2cpu/internal/lazy"
)

// token is a preprocessing token, with what the rules have done to it.
type token struct {
	text         string
	line, column int // from 1, in bytes, as clang counts them
	offset       int
	// directive holds the tokens of the directive that it is part of, from the # on, or is nil.
	directive *[]*token

	before, spelling, after string
}

var lexeme = lazy.Regexp(`^(?:(?P<blank>[ \t\f\v]+|\\\n|//(?:\\\n|.)*|(?s:/\*.*?\*/))|` +
	`(?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]*)\(|"(?s:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|` +
	`\d(?:[\w.]|'\w)*|[\w$]+|::|->|<<<|##|(?s:.))`)

// lex returns the tokens of a text, in order. It does not preprocess, so both arms of an #if are there.
func lex(text []byte) (tokens []*token) {
	var directive *[]*token
	line, lineStart, atLineStart := 1, 0, true
	for at := 0; at < len(text); {
		match := lexeme().FindSubmatchIndex(text[at:])
		end := at + match[1]
		if match[4] >= 0 { // a raw string
			closing := ")" + string(text[at+match[4]:at+match[5]]) + `"`
			end = min(end+bytes.Index(text[end:], []byte(closing))+len(closing), len(text))
		}
		switch word := string(text[at:end]); {
		case word == "\n":
			directive, atLineStart = nil, true
		case match[2] < 0:
			if word == "#" && atLineStart {
				directive = new([]*token)
			}
			t := &token{text: word, spelling: word, line: line, column: at - lineStart + 1, offset: at, directive: directive}
			if tokens, atLineStart = append(tokens, t), false; directive != nil {
				*directive = append(*directive, t)
			}
		}
		for ; at < end; at++ {
			if text[at] == '\n' {
				line, lineStart = line+1, at+1
			}
		}
	}
	return tokens
}

var identifier = lazy.Regexp(`^[A-Za-z_$][\w$]*$`)
