// Package shell spells command lines so that a shell, or a compiler's @file, reads the same words back.
package shell

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Join returns the words with spaces between them, each in quotes if it needs them.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.MatchString(word) {
			quoted[i] = "'" + escaper.Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// A backslash goes outside the quotes, because an @file gives it a meaning inside them too.
var escaper = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)

// Operand spells a path so that no tool takes it for a flag or a file of flags.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}
